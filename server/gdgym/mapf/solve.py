"""Solves one scenario from its files."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gdgym.mapf.instance import Limits
from gdgym.mapf.movingai import read_instance
from gdgym.mapf.solver_names import SCENE_SOLVERS
from gdgym.mapf.solvers import SolverSettings, open_solver


@dataclass(frozen=True)
class Solution:
    solved: bool
    reason: str | None
    """Why it is not solved."""
    agents: int
    sum_of_costs: int | None
    makespan: int | None
    """Both are None unless the paths end on the goals."""
    seconds: float
    paths: list[list[list[int]]]
    """As [agent][time][x, y]. Empty if the solver has nothing to show."""


def solve_files(
    map_file: Path,
    scenario: Path,
    agents: int | None,
    settings: SolverSettings,
    *,
    max_steps: int | None = None,
    seconds: float | None = None,
    megabytes: int | None = None,
    seed: int = 0,
) -> Solution:
    instance = read_instance(map_file, scenario, agents)
    limits = Limits(
        # The scene does not search: its time only says how many steps it has played.
        seconds or (math.inf if settings.name in SCENE_SOLVERS else Limits.seconds),
        megabytes or Limits.megabytes,
        max_steps or Limits.steps,
    )
    with open_solver(settings) as solver:
        outcome = solver.solve(instance, limits, seed, max_steps)
    paths = []
    if outcome.paths is not None:
        y, x = np.divmod(outcome.paths.T, instance.width)
        paths = np.stack([x, y], -1).tolist()
    verdict = outcome.verdict if outcome.verdict and outcome.verdict.solved else None
    return Solution(
        outcome.solved,
        outcome.reason,
        instance.agents,
        verdict.sum_of_costs if verdict else None,
        verdict.makespan if verdict else None,
        outcome.seconds,
        paths,
    )
