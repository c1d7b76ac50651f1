"""LaCAM on 1,024 agents, 160 x 160 and density 0.2, distance tables included."""

import statistics

import numpy as np
from report import Report

from gdgym.mapf.generate import random_instance
from gdgym.mapf.instance import Limits
from gdgym.mapf.solvers import SolverSettings, open_solver

INSTANCES = 10


def main() -> None:
    random = np.random.default_rng(0)
    with open_solver(SolverSettings("lacam")) as solver:
        outcomes = [
            solver.solve(random_instance(160, 0.2, 1024, random), Limits())
            for _ in range(INSTANCES)
        ]
    seconds = [outcome.seconds for outcome in outcomes]
    report = Report()
    report.at_least("Instances solved", sum(outcome.solved for outcome in outcomes), INSTANCES)
    report.figure("Median seconds", f"{statistics.median(seconds):.2f}")
    report.at_most("Most seconds", max(seconds), 2)
    report.finish()


if __name__ == "__main__":
    main()
