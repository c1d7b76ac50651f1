"""Checks a plan against the rules. Shares no code with the solvers, so that it can judge them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdgym.errors import GdgymError
from gdgym.mapf.instance import Instance, Paths


class InvalidPlanError(GdgymError):
    """A plan breaks a rule. One that only ends away from the goals is valid, and unsolved."""


@dataclass(frozen=True)
class Verdict:
    solved: bool
    """Whether everyone is on their goal at the end."""
    sum_of_costs: int
    """The time of each agent's last arrival, summed. One that ends elsewhere costs every step."""
    makespan: int
    """The largest of those times."""


def validate(instance: Instance, paths: Paths, sequential: bool = False) -> Verdict:
    """Raises InvalidPlanError at the first fault.

    With `sequential`, each step must also be possible one agent at a time, so nothing rotates.
    """
    if paths.ndim != 2 or not len(paths) or paths.shape[1] != instance.agents:
        raise InvalidPlanError(f"The plan's shape is {paths.shape}, not (time, {instance.agents}).")
    _refuse(paths[0] != instance.starts, 0, "is not on its start")
    standing = np.full(instance.walls.size, -1)
    before = paths[0]
    for time, cells in enumerate(paths):
        _refuse((cells < 0) | (cells >= instance.walls.size), time, "is off the map")
        y, x = np.divmod(cells, instance.width)
        last_y, last_x = np.divmod(before, instance.width)
        _refuse(instance.walls[y, x], time, "is in a wall")
        _refuse(abs(x - last_x) + abs(y - last_y) > 1, time, "has jumped")
        leaders = np.where(cells == before, -1, standing[cells])
        standing[before] = -1
        standing[cells] = agents = np.arange(len(cells))
        _refuse(standing[cells] != agents, time, "shares a cell")
        _refuse((leaders >= 0) & (leaders[leaders] == agents), time, "has swapped with another")
        if sequential:
            _refuse(_in_cycle(leaders), time, "has rotated with others")
        before = cells

    away = paths != instance.goals
    arrivals = np.where(away.any(0), len(paths) - away[::-1].argmax(0), 0)
    costs = np.minimum(arrivals, len(paths) - 1)
    return Verdict(not away[-1].any(), int(costs.sum()), int(costs.max(initial=0)))


def _in_cycle(leaders: NDArray[np.int64]) -> NDArray[np.bool_]:
    """An agent's leader is the one whose cell it took, or -1. Only a cycle has no head."""
    for _ in range(len(leaders).bit_length()):
        leaders = np.where(leaders < 0, -1, leaders[leaders])
    return leaders >= 0


def _refuse(faulty: NDArray[np.bool_], time: int, fault: str) -> None:
    if faulty.any():
        raise InvalidPlanError(f"Invalid plan: at time {time}, agent {faulty.argmax()} {fault}.")
