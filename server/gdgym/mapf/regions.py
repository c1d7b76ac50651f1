"""The connected regions of a map."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.grid import NO_CELL, Neighbours, neighbours_of


def regions_of(walls: NDArray[np.bool_]) -> NDArray[np.int32]:
    """A label for each cell, as [y, x]. Two cells share one if a path joins them."""
    return _label(neighbours_of(walls)).reshape(walls.shape)


@njit(cache=True, nogil=True)
def _label(neighbours: Neighbours) -> NDArray[np.int32]:
    labels = np.full(len(neighbours), NO_CELL, np.int32)
    stack = np.empty(len(neighbours), np.int32)
    for first in range(len(neighbours)):
        if labels[first] != NO_CELL:
            continue
        labels[first], stack[0], size = first, first, 1
        while size:
            size -= 1
            cell = stack[size]
            for side in range(4):
                near = neighbours[cell, side]
                if near != NO_CELL and labels[near] == NO_CELL:
                    labels[near], stack[size] = first, near
                    size += 1
    return labels
