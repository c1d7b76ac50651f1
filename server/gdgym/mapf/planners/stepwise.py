"""Runs a planner that decides one step at a time."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from gdgym.mapf.grid import Distances, Neighbours
from gdgym.mapf.instance import Cells, Instance, Limits, Paths
from gdgym.mapf.planners.warm_up import WARM_UP, WARM_UP_LIMITS
from gdgym.mapf.planners.workspace import OverBudgetError, Workspace

ARRAY_OVERHEAD = 512
"""The bytes that an array takes beside its numbers."""

Steps = Callable[[Instance, Neighbours, Distances, np.random.Generator], Iterator[Cells]]
"""Yields where everyone stands after each step, without end."""


def play(steps: Steps, instance: Instance, limits: Limits, seed: int) -> Paths:
    """The paths until all are on their goals, or else until a limit is reached."""
    _play(steps, WARM_UP, WARM_UP_LIMITS, seed)
    return _play(steps, instance, limits, seed)


def _play(steps: Steps, instance: Instance, limits: Limits, seed: int) -> Paths:
    workspace = Workspace(limits)
    rows = [instance.starts]
    with suppress(OverBudgetError):
        moves = steps(instance, *workspace.map_tables(instance), np.random.default_rng(seed))
        while len(rows) <= limits.steps and (rows[-1] != instance.goals).any():
            workspace.check_time()
            workspace.claim(2 * instance.starts.nbytes + ARRAY_OVERHEAD)  # Stacking makes a copy.
            rows.append(next(moves))
    return np.array(rows, np.int32)
