"""The cells of PRIMAL's test, and the rules in each."""

from typing import NamedTuple

from gdgym.mapf.solver_names import SCENE_SOLVERS

LARGEST_TEAMS = {10: 32, 20: 128, 40: 512, 80: 1024, 160: 1024}
"""By the side of the map."""
DENSITIES = (0.0, 0.1, 0.2, 0.3)
TEAMS = tuple(2**power for power in range(2, 11))
SECONDS = 2.0
INFLATION = 2.0
"""That of the paper's expert."""


class Cell(NamedTuple):
    size: int
    density: float
    agents: int

    @property
    def max_steps(self) -> int:
        """Success takes fewer than 256, 384 or 512 steps."""
        return {80: 384, 160: 512}.get(self.size, 256) - 1

    def instances(self, solver: str) -> int:
        return 10 if solver in SCENE_SOLVERS and self.agents <= 128 else 3


CELLS = tuple(
    Cell(size, density, agents)
    for size, largest in LARGEST_TEAMS.items()
    for density in DENSITIES
    for agents in TEAMS
    if agents <= largest
)
