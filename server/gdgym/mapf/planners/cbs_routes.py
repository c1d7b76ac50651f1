"""The low level of CBS: one agent's shortest route under constraints, meeting others least.

It sweeps forward through time, a layer of cells at each step. That finds every shortest route at
once, so the same sweep tells at which times the agent has no choice of cell.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.grid import NO_CELL, Neighbours
from gdgym.mapf.instance import Cells, Instance, Paths
from gdgym.mapf.planners.workspace import SLICE, Workspace

Ints = NDArray[np.int32]

Ban = tuple[int, int, int, int]
"""A cell, a bit for each move that may not end there, and the first and last time that holds."""

WAIT = 4
"""Moves 0 to 3 are the sides of the neighbour table."""
ANY_MOVE = 0b11111
NO_MOVE = 0
"""A ban of no move on the goal only keeps the agent from finishing by then."""
FOREVER = np.iinfo(np.int32).max

# An entry of a layer.
_CELL, _TIME, _MOVES_IN, _MEETINGS, _PARENT = range(5)
# The marks on a cell, for the layer in hand. The last has two columns, for even and odd times.
_BANNED, _CROWD, _HEADING, _ENTRY, _LEADS_HOME = range(5)
# The progress of a sweep.
_LAYER_START, _LAYER_END, _CUT_OFF = range(3)
# How a sweep stops.
_PAUSED, _FOUND, _TOO_SHORT, _IMPOSSIBLE = range(4)


@dataclass(frozen=True, eq=False, slots=True)
class Route:
    cells: Cells
    """Up to the last arrival at the goal."""
    forced: NDArray[np.bool_]
    """At each time, whether every route of this cost is in the same cell."""

    @property
    def cost(self) -> int:
        return len(self.cells) - 1


class Router:
    def __init__(self, instance: Instance, workspace: Workspace) -> None:
        self._instance, self._workspace = instance, workspace
        self.neighbours, self._distances = workspace.map_tables(instance)
        self._marks = np.zeros((len(self.neighbours), _LEADS_HOME + 2), np.int32)
        self._marks[:, _HEADING] = NO_CELL
        workspace.claim(1024 * 5 * 4)
        self._entries = np.empty((1024, 5), np.int32)

    def route(self, agent: int, bans: list[Ban], others: Paths, least: int) -> Route | None:
        """`least` is a cost that no route can beat. The agent's column of `others` is ignored."""
        start, goal = int(self._instance.starts[agent]), int(self._instance.goals[agent])
        earliest, static_after = 0, 0
        for cell, moves, first, last in bans:
            static_after = max(static_after, first if last == FOREVER else last)
            if cell == goal and moves in (ANY_MOVE, NO_MOVE):
                earliest = max(earliest, last + 1)
        if start == goal and earliest == 0:
            return Route(np.array([goal], np.int32), np.ones(1, np.bool_))

        distances, table = self._distances[agent], np.array(bans, np.int32).reshape(-1, 4)
        least, slack = max(least, earliest, int(distances[start])), 1 if bans else 0
        self._entries[0] = start, 0, 0, 0, 0
        progress = np.array([0, 1, 0], np.int64)
        while True:
            self._workspace.check_time()
            outcome = _sweep(
                self.neighbours,
                distances,
                table,
                others,
                self._marks,
                self._entries,
                progress,
                (agent, goal, earliest, static_after, least + slack),
            )
            first, end = int(progress[_LAYER_START]), int(progress[_LAYER_END])
            if outcome == _FOUND:
                return Route(*_trace_back(self.neighbours, self._entries, self._marks, goal))
            if outcome == _IMPOSSIBLE:
                return None
            if outcome == _TOO_SHORT:
                slack, progress[:] = 2 * slack + 1, (0, 1, 0)
            elif (needed := end + 5 * (end - first)) > len(self._entries):
                self._entries = self._workspace.grown(self._entries, end, needed)


@njit(cache=True, nogil=True)
def _mark(marks: Ints, bans: Ints, others: Paths, agent: int, time: int, on: bool) -> None:
    """Sets or clears the marks for the step that ends at `time`."""
    for ban in range(len(bans)):
        cell = bans[ban, 0]
        if bans[ban, 2] <= time <= bans[ban, 3]:
            marks[cell, _BANNED] = marks[cell, _BANNED] | bans[ban, 1] if on else 0
    before, now = min(time, len(others)) - 1, min(time, len(others) - 1)
    for other in range(others.shape[1]):
        if other != agent:
            marks[others[now, other], _CROWD] += 1 if on else -1
            marks[others[before, other], _HEADING] = others[now, other] if on else NO_CELL


@njit(cache=True, nogil=True)
def _sweep(
    neighbours: Neighbours,
    distances: Ints,
    bans: Ints,
    others: Paths,
    marks: Ints,
    entries: Ints,
    progress: NDArray[np.int64],
    task: tuple[int, int, int, int, int],
) -> int:
    """Adds layers, leaving out the cells from which the goal is too far for `longest`."""
    agent, goal, earliest, static_after, longest = task
    work = 0
    while True:
        first, end = progress[_LAYER_START], progress[_LAYER_END]
        if work > SLICE or end + 5 * (end - first) > len(entries):
            return _PAUSED
        work += 5 * (end - first) + others.shape[1] + len(bans)
        time, used, arrived = entries[first, _TIME] + 1, end, False
        _mark(marks, bans, others, agent, time, True)
        # Sides go first, to know whether the agent arrives: waiting on the goal is no arrival.
        for move in range(5):
            for entry in range(first, end):
                here = entries[entry, _CELL]
                cell = here if move == WAIT else neighbours[here, move]
                if cell == NO_CELL or marks[cell, _BANNED] >> move & 1:
                    continue
                if time + distances[cell] > longest:
                    progress[_CUT_OFF] = True
                    continue
                if cell == goal and time >= earliest:
                    if move != WAIT:
                        arrived = True
                    elif arrived:
                        continue
                swaps = move != WAIT and marks[cell, _HEADING] == here
                meetings = entries[entry, _MEETINGS] + marks[cell, _CROWD] + swaps
                slot = marks[cell, _ENTRY]
                if not (end <= slot < used and entries[slot, _CELL] == cell):
                    slot, marks[cell, _ENTRY] = used, used
                    entries[slot, _CELL], entries[slot, _TIME] = cell, time
                    entries[slot, _MOVES_IN], entries[slot, _MEETINGS] = 0, FOREVER
                    used += 1
                entries[slot, _MOVES_IN] |= 1 << move
                if meetings < entries[slot, _MEETINGS]:
                    entries[slot, _MEETINGS], entries[slot, _PARENT] = meetings, entry
        _mark(marks, bans, others, agent, time, False)
        progress[_LAYER_START], progress[_LAYER_END] = end, used
        if arrived:
            return _FOUND
        if used == end and progress[_CUT_OFF]:
            return _TOO_SHORT
        stalled = time > static_after + 1 and used - end == end - first
        if used == end or (stalled and not progress[_CUT_OFF]):
            return _IMPOSSIBLE


@njit(cache=True, nogil=True)
def _trace_back(
    neighbours: Neighbours, entries: Ints, marks: Ints, goal: int
) -> tuple[Cells, NDArray[np.bool_]]:
    """The route to the goal's latest entry, and the times at which all such routes agree."""
    best = marks[goal, _ENTRY]
    cost = entries[best, _TIME]
    cells, forced = np.empty(cost + 1, np.int32), np.empty(cost + 1, np.bool_)
    entry = best
    for time in range(cost, -1, -1):
        cells[time], entry = entries[entry, _CELL], entries[entry, _PARENT]

    marks[goal, _LEADS_HOME + (cost & 1)] = 1
    entry = best
    for time in range(cost, -1, -1):
        width, own, earlier = 0, _LEADS_HOME + (time & 1), _LEADS_HOME + (~time & 1)
        while entry >= 0 and entries[entry, _TIME] == time:
            cell = entries[entry, _CELL]
            if marks[cell, own]:
                marks[cell, own] = 0
                width += 1
                for move in range(5):
                    if entries[entry, _MOVES_IN] >> move & 1:
                        source = cell if move == WAIT else neighbours[cell, (move + 2) % 4]
                        marks[source, earlier] = 1
            entry -= 1
        forced[time] = width == 1
    return cells, forced
