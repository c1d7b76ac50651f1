"""The tables that lead agents to their goals, built within a budget."""

from dataclasses import dataclass

import numpy as np

from gdgym.mapf.grid import Distances, Neighbours, distances_to, neighbours_of
from gdgym.mapf.instance import Instance
from gdgym.mapf.planners.budget import Budget

CELLS_PER_CALL = 1 << 18
"""A few milliseconds of work. Between calls the clock is read, and Ctrl+C gets through."""

WARM_UP = Instance(
    np.zeros((2, 3), np.bool_), np.array([0, 2], np.int32), np.array([2, 0], np.int32)
)
"""Solving this first compiles a planner before its clock starts."""


@dataclass(frozen=True, eq=False)
class Guide:
    neighbours: Neighbours
    distances: Distances


def guide_bytes(instance: Instance) -> int:
    """With 16 numbers a cell for the neighbours and for scratch space."""
    return 4 * instance.walls.size * (instance.agents + 16)


def build_guide(instance: Instance, budget: Budget) -> Guide | None:
    """None if the budget does not stretch to it."""
    if not budget.fits(guide_bytes(instance)):
        return None
    neighbours = neighbours_of(instance.walls)
    distances = np.empty((instance.agents, len(neighbours)), np.int32)
    batch = max(CELLS_PER_CALL // len(neighbours), 1)
    for first in range(0, instance.agents, batch):
        if budget.expired():
            return None
        part = slice(first, first + batch)
        distances[part] = distances_to(neighbours, instance.goals[part])
    return Guide(neighbours, distances)
