"""The cells of POGEMA's test, and how it charges for a run.

As in `pogema/wrappers/metrics.py` of Cognitive-AI-Systems/pogema, with `on_target="nothing"`.
"""

from typing import NamedTuple

import numpy as np

from gdgym.mapf.instance import Instance, Paths

STEPS = 128


class PogemaCell(NamedTuple):
    set: str
    agents: int

    @property
    def max_steps(self) -> int:
        return STEPS


def pogema_cost(instance: Instance, paths: Paths | None) -> int:
    """The sum of costs of an episode that follows `paths`, solved or not.

    Agents wait where the paths end, which is on their starts if there are none.
    """
    rows = instance.starts[None] if paths is None else paths
    # The last step is left out: whoever was on its goal before it keeps that arrival, even if it
    # steps off, and anyone else costs every step.
    times = np.arange(STEPS)
    away = rows[np.minimum(times, len(rows) - 1)] != instance.goals
    arrivals = (away * (times[:, None] + 1)).max(0)
    return int(np.maximum(arrivals, 1).sum())  # POGEMA first looks after one step.
