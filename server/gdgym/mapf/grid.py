"""A map as a graph, and distances on it."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.instance import Cells

NO_CELL = -1
UNREACHABLE = np.iinfo(np.int32).max // 2

Neighbours = NDArray[np.int32]
"""For each cell, the one to its north, east, south and west, or NO_CELL."""

Distances = NDArray[np.int32]
"""Steps to each goal from each cell, as [agent, cell]."""


def neighbours_of(walls: NDArray[np.bool_]) -> Neighbours:
    cells = np.where(walls, NO_CELL, np.arange(walls.size).reshape(walls.shape))
    around = np.pad(cells, 1, constant_values=NO_CELL)
    sides = [around[:-2, 1:-1], around[1:-1, 2:], around[2:, 1:-1], around[1:-1, :-2]]
    table = np.stack(sides, -1).reshape(-1, 4).astype(np.int32)
    table[walls.ravel()] = NO_CELL
    return table


@njit(cache=True, nogil=True)
def distances_to(neighbours: Neighbours, goals: Cells) -> Distances:
    distances = np.full((len(goals), len(neighbours)), UNREACHABLE, np.int32)
    queue = np.empty(len(neighbours), np.int32)
    for agent in range(len(goals)):
        own = distances[agent]
        own[goals[agent]] = 0
        queue[0] = goals[agent]
        head, tail = 0, 1
        while head < tail:
            cell = queue[head]
            head += 1
            for side in range(4):
                near = neighbours[cell, side]
                if near != NO_CELL and own[near] == UNREACHABLE:
                    own[near] = own[cell] + 1
                    queue[tail] = near
                    tail += 1
    return distances
