"""The time and memory that one call of a planner may use."""

import time

from gdgym.mapf.instance import Limits


class Budget:
    """The clock starts when this is made, so make it after the kernels are compiled."""

    def __init__(self, limits: Limits) -> None:
        self._deadline = time.perf_counter() + limits.seconds
        self._bytes = limits.megabytes * 2**20

    def expired(self) -> bool:
        return time.perf_counter() >= self._deadline

    def fits(self, size: int) -> bool:
        """Whether `size` bytes, counting all that the planner holds, are within the limit."""
        return size <= self._bytes
