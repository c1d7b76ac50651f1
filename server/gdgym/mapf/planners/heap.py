"""A binary min-heap in rows `start` to `end` of an array, so that heaps can be stacked."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Heap = NDArray[np.int64]
"""As [entry, (key, value)]. The least key is in row `start`."""


@njit(cache=True, nogil=True)
def push(heap: Heap, start: int, end: int, key: int, value: int) -> None:
    """The heap then ends at `end + 1`."""
    hole = end
    while hole > start:
        above = start + (hole - start - 1) // 2
        if heap[above, 0] < key:
            break
        heap[hole, 0], heap[hole, 1] = heap[above, 0], heap[above, 1]
        hole = above
    heap[hole, 0], heap[hole, 1] = key, value


@njit(cache=True, nogil=True)
def drop_least(heap: Heap, start: int, end: int) -> None:
    """The heap then ends at `end - 1`."""
    last = end - 1
    hole, below = start, start + 1
    while below < last:
        if below + 1 < last and heap[below + 1, 0] < heap[below, 0]:
            below += 1
        if heap[last, 0] <= heap[below, 0]:
            break
        heap[hole, 0], heap[hole, 1] = heap[below, 0], heap[below, 1]
        hole, below = below, 2 * below - start + 1
    heap[hole, 0], heap[hole, 1] = heap[last, 0], heap[last, 1]
