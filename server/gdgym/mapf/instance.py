"""A path-finding problem, and what a solver is given and gives back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.int32]
"""Each cell is `y * width + x`."""

Paths = NDArray[np.int32]
"""The cell of each agent at each time, as [time, agent]. Row 0 holds the starts."""


@dataclass(frozen=True, eq=False)
class Instance:
    walls: NDArray[np.bool_]
    """As [y, x]."""
    starts: Cells
    goals: Cells

    @property
    def width(self) -> int:
        return int(self.walls.shape[1])

    @property
    def agents(self) -> int:
        return len(self.starts)


@dataclass(frozen=True)
class Limits:
    seconds: float = 10.0
    """Not counting the compilation on a planner's first use."""
    megabytes: int = 2048
    steps: int = 1000
    """For solvers that go a step at a time, and could go on for ever."""
