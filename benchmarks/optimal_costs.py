"""Checks CBS and uninflated ODrM* against published optimal costs on the MovingAI maps."""

import argparse
import csv
from collections import Counter
from pathlib import Path

from report import Report

from gdgym.mapf.instance import Limits
from gdgym.mapf.movingai import read_instance
from gdgym.mapf.planners.cbs import cbs
from gdgym.mapf.planners.odrm import odrm
from gdgym.mapf.validate import validate

PLANNERS = {"CBS": cbs, "ODrM*": odrm}
LIMITS = Limits(seconds=2)


def check(name: str, rows: list[dict[str, str]], folder: Path, report: Report) -> None:
    """The validator raises an error if a plan breaks a rule."""
    finished: Counter[str] = Counter()
    mismatches = 0
    for row in rows:
        instance = read_instance(
            folder / "maps" / f"{row['map']}.map", folder / "scen" / row["scen"], int(row["agents"])
        )
        paths = PLANNERS[name](instance, LIMITS)
        if paths is None:
            continue
        finished[row["map"]] += 1
        verdict = validate(instance, paths)
        if not verdict.solved or verdict.sum_of_costs != int(row["optimal_soc"]):
            mismatches += 1
            report.figure(
                f"{name}, {row['scen']}, {row['agents']} agents",
                f"{verdict}, but the optimum is {row['optimal_soc']}",
            )
    for map_name, count in Counter(row["map"] for row in rows).items():
        report.figure(f"{name}, rows finished on {map_name}", f"{finished[map_name]} of {count}")
    report.figure(f"{name}, rows finished", f"{finished.total()} of {len(rows)}")
    report.at_most(f"{name}, mismatches", mismatches, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds optimal_costs.csv, maps/ and scen/")
    folder = parser.parse_args().folder
    with (folder / "optimal_costs.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    report = Report()
    for name in PLANNERS:
        check(name, rows, folder, report)
    report.finish()


if __name__ == "__main__":
    main()
