"""Runs a planner that decides one step at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from gdgym.mapf.instance import Cells, Instance, Limits, Paths
from gdgym.mapf.planners.budget import Budget
from gdgym.mapf.planners.guide import WARM_UP, Guide, build_guide, guide_bytes

ARRAY_OVERHEAD = 256
"""The bytes that an array takes beside its numbers."""

Steps = Callable[[Instance, Guide, np.random.Generator], Iterator[Cells]]
"""Yields where everyone stands after each step, without end."""


def play(steps: Steps, instance: Instance, limits: Limits, seed: int) -> Paths:
    """The paths until all are on their goals, or else until a limit is reached."""
    _play(steps, WARM_UP, Limits(seconds=np.inf, steps=1), seed)
    return _play(steps, instance, limits, seed)


def _play(steps: Steps, instance: Instance, limits: Limits, seed: int) -> Paths:
    budget = Budget(limits)
    rows = [instance.starts]
    row_bytes = 2 * instance.starts.nbytes + ARRAY_OVERHEAD  # Stacking them makes a copy.
    if guide := build_guide(instance, budget):
        moves = steps(instance, guide, np.random.default_rng(seed))
        while (
            len(rows) <= limits.steps
            and (rows[-1] != instance.goals).any()
            and not budget.expired()
            and budget.fits(guide_bytes(instance) + (len(rows) + 1) * row_bytes)
        ):
            rows.append(next(moves))
    return np.array(rows, np.int32)
