"""Lays the agents' routes side by side, to find their conflicts and choose one to split on."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.instance import Instance, Paths
from gdgym.mapf.planners.cbs_routes import Route
from gdgym.mapf.planners.workspace import Workspace


class Conflicts(NamedTuple):
    total: int
    extra_cost: int
    """What resolving them must add: 1 for each separate pair of agents with a cardinal conflict."""
    time: int
    """Of the chosen conflict, which is between `one` and `other`."""
    one: int
    other: int


class Timetable:
    def __init__(self, instance: Instance, workspace: Workspace) -> None:
        """Until it is given a route, an agent stands on its goal."""
        self._workspace = workspace
        workspace.claim(24 * instance.agents)
        self._routes: list[Route | None] = [None] * instance.agents
        self._costs = np.zeros(instance.agents, np.int32)
        self._occupants = np.zeros((2, instance.walls.size), np.int32)
        self._forced = np.ones((1, instance.agents), np.bool_)
        self.cells: Paths = np.array([instance.goals], np.int32)
        """May go on after everyone has arrived."""

    def put(self, agent: int, route: Route) -> None:
        if route is self._routes[agent]:
            return
        self._workspace.check_time()
        rows, used = len(self.cells), len(route.cells)
        if used > rows:
            self.cells = self._workspace.grown(self.cells, rows, used)
            self._forced = self._workspace.grown(self._forced, rows, used)
            self.cells[rows:], self._forced[rows:] = self.cells[rows - 1], True
        self.cells[:used, agent], self.cells[used:, agent] = route.cells, route.cells[-1]
        self._forced[:used, agent], self._forced[used:, agent] = route.forced, True
        self._routes[agent], self._costs[agent] = route, route.cost

    def conflicts(self) -> Conflicts:
        return Conflicts(*_survey(self.cells, self._forced, self._costs, self._occupants))

    def paths(self) -> Paths:
        paths = self.cells[: self._costs.max(initial=0) + 1]
        self._workspace.claim(paths.nbytes)
        return paths.copy()


@njit(cache=True, nogil=True)
def _survey(
    cells: Paths, forced: NDArray[np.bool_], costs: NDArray[np.int32], occupants: NDArray[np.int32]
) -> tuple[int, int, int, int, int]:
    """Chooses the conflict that delays most agents, then one on a goal, then the earliest.

    `occupants` is [parity of time, cell]. It is never cleared, so each entry is checked.
    """
    agents, makespan = len(costs), 0
    for cost in costs:
        makespan = max(makespan, cost)
    paired = np.zeros(agents, np.bool_)
    total, extra_cost, best_rank, chosen = 0, 0, -1, (0, 0, 0)
    for time in range(makespan + 1):
        for one in range(agents):
            cell, before = cells[time, one], cells[max(time - 1, 0), one]
            other = np.int64(occupants[time & 1, cell])
            occupants[time & 1, cell] = one
            since = time
            if not (other < one and cells[time, other] == cell):
                other, since = np.int64(occupants[~time & 1, cell]), time - 1
                if cell == before or other >= one:
                    continue
                if cells[since, other] != cell or cells[time, other] != before:
                    continue
            total += 1
            delayed = 0
            for agent in (one, other):
                delayed += forced[since, agent] and forced[time, agent]
            if delayed == 2 and not paired[one] and not paired[other]:
                paired[one], paired[other] = True, True
                extra_cost += 1
            rank = 2 * delayed + (since == time and time >= min(costs[one], costs[other]))
            if rank > best_rank:
                best_rank, chosen = rank, (time, one, int(other))
    return total, extra_cost, chosen[0], chosen[1], chosen[2]
