"""Two Ray nodes train Ball Chase, and one is killed halfway. Needs Linux, as root."""

import json
import sys
import tempfile
import time
from pathlib import Path

from report import Report

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from machines import HEAD_ADDRESS, Machine

USUAL_FRUIT = 105.0


def main() -> None:
    with Machine() as head, Machine() as other, tempfile.TemporaryDirectory() as out:
        for machine in (head, other):
            machine.variables["GDGYM_CACHE"] = str(machine.folder / "cache")
        head.start_head()
        other.join(head, 2)
        options = ["--ray", HEAD_ADDRESS, "--seed", 1, "--out", out, "--json"]
        trainer = head.gdgym("train", "ball_chase", *options, stderr=None)
        progress = Path(out, "progress.json")
        while not progress.exists() or json.loads(progress.read_bytes())["fraction"] < 0.5:
            if trainer.poll() is not None:
                sys.exit("The run ended before it was half done.")
            time.sleep(0.5)
        other.kill()
        summary = json.loads(trainer.communicate()[0])
        options = ["--steps", 60_000, "--seed", 5000, "--in-engine", "--json"]
        scoring = head.gdgym("eval", "ball_chase", "--model", f"{out}/ball_chase.onnx", *options)
        score = json.loads(scoring.communicate()[0])

    report = Report()
    report.figure("trained", f"{summary['steps']:,} steps in {summary['seconds']:.0f} s")
    report.at_least("engines lost", summary["engine_restarts"], 1)
    for name, total in score["stats"].items():
        report.figure(f"{name} per 1,000 steps", f"{1000 * total / score['steps']:.2f}")
    fruit = 1000 * score["stats"]["fruit"] / score["steps"]
    report.at_least("fruit, over the usual", fruit / USUAL_FRUIT, 0.97)
    report.finish()


if __name__ == "__main__":
    main()
