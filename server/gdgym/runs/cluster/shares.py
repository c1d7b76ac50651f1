"""Divides a rollout among workers."""

import math
from collections.abc import Sequence
from statistics import fmean

from gdgym.learn.settings import Algorithm

MIN_STEPS_PER_AGENT: dict[Algorithm, int] = {"ppo": 8, "a2c": 1}
"""With fewer, a rollout is all loose ends, and a run is over before its first episodes are."""


def share_out(
    steps: int, max_agents: int, agents: Sequence[int], rates: Sequence[float | None]
) -> list[int]:
    """Steps for each worker, by its speed, so that all finish together.

    The first ones play, up to `max_agents` in all. The others get 0.
    """
    usual = fmean([rate for rate in rates if rate] or [1.0])
    speeds: list[float] = []
    total = 0
    for count, rate in zip(agents, rates, strict=True):
        total += count
        speeds.append((rate or usual) if not speeds or total <= max_agents else 0.0)
    # A worker plays whole frames. Half of one less makes it stop at the nearest.
    return [
        max(math.ceil(steps * speed / sum(speeds) - count / 2), 1) if speed else 0
        for speed, count in zip(speeds, agents, strict=True)
    ]
