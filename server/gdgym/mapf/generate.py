"""Makes random instances like those that PRIMAL was tested on."""

import numpy as np

from gdgym.errors import GdgymError
from gdgym.mapf.instance import Instance
from gdgym.mapf.regions import regions_of

ATTEMPTS = 100


def random_instance(
    size: int, density: float, agents: int, random: np.random.Generator
) -> Instance:
    """Each cell is a wall by chance. Each goal is in its start's region, and may be the start."""
    for _ in range(ATTEMPTS):
        walls = random.random((size, size)) < density
        free = np.flatnonzero(~walls).astype(np.int32)
        if len(free) >= agents:
            break
    else:
        raise GdgymError(
            f"{agents} agents do not fit on a side of {size} at density {density}. Ask for fewer."
        )
    # Two shuffles, each grouped by region, pair every free cell with one in the same region.
    regions = regions_of(walls).ravel()
    starts, goals = (
        cells[np.argsort(regions[cells], kind="stable")]
        for cells in (random.permutation(free), random.permutation(free))
    )
    chosen = random.choice(len(free), agents, replace=False)
    return Instance(walls, starts[chosen], goals[chosen])
