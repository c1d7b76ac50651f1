"""Arrays that are allocated and filled only as far as a budget allows."""

import time
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gdgym.mapf.grid import Distances, Neighbours, distances_to, neighbours_of
from gdgym.mapf.instance import Instance, Limits

SLICE = 1 << 18
"""Elements to handle between looks at the clock: a few milliseconds of work."""

_MAP_BYTES_PER_CELL = 80
"""The neighbour table, the temporaries that build it, and a planner's marks on cells."""

Item = TypeVar("Item", bound=np.generic)


class OverBudgetError(Exception):
    """The planner is out of time or memory."""


class Workspace:
    """The clock starts when this is made, so make it after the kernels are compiled."""

    def __init__(self, limits: Limits) -> None:
        self._deadline = time.perf_counter() + limits.seconds
        self._bytes = limits.megabytes * 2**20
        self._held = 0

    def check_time(self) -> None:
        if time.perf_counter() >= self._deadline:
            raise OverBudgetError

    def claim(self, size: int) -> None:
        """Counts `size` bytes that are about to be allocated."""
        if self._held + size > self._bytes:
            raise OverBudgetError
        self._held += size

    def release(self, size: int) -> None:
        self._held -= size

    def grown(self, array: NDArray[Item], used: int, needed: int) -> NDArray[Item]:
        """A replacement for `array` with at least `needed` rows, of which `used` are kept."""
        row_bytes = array.nbytes // len(array)
        rows = max(needed, 2 * len(array))
        self.claim(rows * row_bytes)
        larger = np.empty((rows, *array.shape[1:]), array.dtype)
        stride = max(1, SLICE * array.itemsize // row_bytes)
        for first in range(0, used, stride):
            self.check_time()
            part = slice(first, min(first + stride, used))
            larger[part] = array[part]
        self.release(array.nbytes)
        return larger

    def map_tables(self, instance: Instance) -> tuple[Neighbours, Distances]:
        cells = instance.walls.size
        stride = max(1, min(instance.agents, SLICE // cells))
        self.claim(cells * (_MAP_BYTES_PER_CELL + 4 * (instance.agents + stride)))
        neighbours = neighbours_of(instance.walls)
        goals = np.array(instance.goals, np.int32)
        distances = np.empty((instance.agents, cells), np.int32)
        for first in range(0, instance.agents, stride):
            self.check_time()
            part = slice(first, first + stride)
            distances[part] = distances_to(neighbours, goals[part])
        return neighbours, distances
