"""Trains PRIMAL's recipe whole and without each of three ingredients, and plots how each learns.

python benchmarks/mapf_ablations.py OUT [SECONDS]
"""

import json
import math
import multiprocessing
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from report import Report

from gdgym.engine.bundled import MODELS
from gdgym.mapf.generate import random_instance
from gdgym.mapf.instance import Instance, Limits
from gdgym.mapf.recipe import EXPERTS
from gdgym.mapf.solvers import SolverSettings, open_solver
from gdgym.runs.train import train

VARIANTS: dict[str, dict[str, Any]] = {
    "full recipe": {},
    "no imitation": {"imitation": {"demonstrations": 0}},
    "no blocking penalty": {
        "params": {"blocking": False},
        "learning": {"label_coefs": {"blocking": 0}},
    },
    # The commonest side, and the likeliest density.
    "fixed worlds": {"params": {"wall_seed": 1, "size": 10, "density": 0.33, "density_peak": -1}},
}
SNAPSHOTS = 6
WORLDS = 120
MAX_STEPS = 256


def fresh_worlds() -> list[Instance]:
    """From the recipe's distribution, and the same for every policy."""
    random = np.random.default_rng(1)
    sides = [10, 10, 40, 70] * (WORLDS // 4)
    return [random_instance(side, random.triangular(0, 0.33, 0.5), 8, random) for side in sides]


def score(model: Path) -> dict[str, float]:
    with open_solver(SolverSettings("primal", model=model)) as solver:
        limits = Limits(math.inf, steps=MAX_STEPS)
        verdicts = [solver.solve(world, limits).verdict for world in fresh_worlds()]
    lengths = [v.makespan if v and v.solved else MAX_STEPS for v in verdicts]
    solved = [bool(v and v.solved) for v in verdicts]
    return {"length": float(np.mean(lengths)), "solved": 100 * float(np.mean(solved))}


def run(name: str, out: Path, seconds: float) -> dict[str, Any]:
    folder = out / name.replace(" ", "_")
    model, saves = folder / "primal.onnx", {}
    began = time.time()

    def keep_copy(*_: object) -> None:
        if model.exists() and (saved := model.stat().st_mtime) not in saves:
            saves[saved] = Path(shutil.copy(model, folder / f"{len(saves)}.onnx"))

    settings = VARIANTS[name] | {"engines": 1, "seconds": seconds}
    config = MODELS / "mapf/recipe.toml"
    summary = train("mapf", settings, config, folder, report=keep_copy, experts=EXPERTS)
    keep_copy()
    chosen = sorted(saves)[:: -max(len(saves) // SNAPSHOTS, 1)][::-1]
    points = [{"minutes": (saved - began) / 60} | score(saves[saved]) for saved in chosen]
    return {"steps": summary.steps, "points": points}


def plot(results: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    titles = {"length": "Mean episode length (lower is better)", "solved": "Worlds solved, %"}
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for name, result in results.items():
            points = result["points"]
            axes.plot([p["minutes"] for p in points], [p[key] for p in points], "o-", label=name)
        axes.set(title=title, xlabel="Minutes of training")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=100)


def main() -> None:
    out, seconds = Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 600.0
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        runs = {name: pool.submit(run, name, out, seconds) for name in VARIANTS}
        results = {name: future.result() for name, future in runs.items()}
    (out / "ablations.json").write_text(json.dumps(results, indent=1))
    plot(results, out / "ablations.png")
    report = Report()
    for name, result in results.items():
        last = result["points"][-1]
        figures = f"length {last['length']:.1f}, solved {last['solved']:.1f}%"
        report.figure(name, f"{figures}, after {result['steps']:,} steps")


if __name__ == "__main__":
    main()
