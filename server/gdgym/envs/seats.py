"""Which sub-environment each agent of one engine is."""

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import MAX_AGENTS
from gdgym.errors import GdgymError

Indices = NDArray[np.intp]


def out_of_step(reason: str) -> GdgymError:
    return GdgymError(
        f"{reason}, and a vectorised environment needs the same agents to decide at every step. "
        "Use gdgym.AECEnv, gdgym.Env for one of them, or gdgym.train."
    )


class Seats:
    """An agent keeps its seat from one episode to the next. A spawned one takes a freed one's."""

    def __init__(self, behavior: str, count: int) -> None:
        self._behavior = behavior
        # Holds the seat plus 1, so that the pages for unused ids are never touched.
        self._seat_of = np.zeros(MAX_AGENTS + 1, np.intp)
        self._ids = np.full(count, MAX_AGENTS)
        self._taken = np.zeros(count, bool)

    def leave(self, ids: NDArray[np.int32]) -> Indices:
        """The seats of agents whose episodes have ended."""
        seats: Indices = self._seat_of[ids] - 1
        self._taken[seats] = False
        return seats

    def take(self, ids: NDArray[np.int32]) -> Indices:
        """The seats of the agents that decide in a frame."""
        seats: Indices = self._seat_of[ids] - 1
        new = seats < 0
        if new.any():
            self._taken[seats[~new]] = True
            newcomers = np.sort(ids[new])
            free = np.flatnonzero(~self._taken)[: len(newcomers)]
            if len(free) < len(newcomers):
                raise out_of_step(
                    f'"{self._behavior}" now has more than its first {len(self._ids):,} agents'
                )
            self._seat_of[self._ids[free]] = 0
            self._ids[free] = newcomers
            self._seat_of[newcomers] = free + 1
            seats = self._seat_of[ids] - 1
        self._taken[seats] = True
        if np.count_nonzero(self._taken) > len(seats):
            raise out_of_step(f'An agent of "{self._behavior}" missed a decision in mid-episode')
        return seats
