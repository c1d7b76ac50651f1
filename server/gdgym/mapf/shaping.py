"""Rewards that need the whole map, which only training has."""

import numpy as np
from numba import njit

from gdgym.bridge.frames import Floats
from gdgym.mapf.grid import NO_CELL, Distances, Neighbours
from gdgym.mapf.instance import Cells


@njit(cache=True, nogil=True)
def shaped_rewards(
    neighbours: Neighbours,
    distances: Distances,
    before: Cells,
    after: Cells,
    progress: float,
    blame: float,
) -> Floats:
    """What each agent earns for a step, beside the scene's reward.

    It gets `progress` for each step by which its shortest path shrank. An agent that got no nearer,
    and finds every cell ahead of it taken, costs those who stand there `blame` between them.
    """
    rewards = np.zeros(len(after), np.float32)
    standing = np.full(len(neighbours), -1, np.int32)
    for agent in range(len(after)):
        standing[after[agent]] = agent
    for agent in range(len(after)):
        own, cell = distances[agent], after[agent]
        gain = own[before[agent]] - own[cell]
        rewards[agent] += progress * gain
        if gain > 0:
            continue
        ahead = taken = 0
        for near in neighbours[cell]:
            if near != NO_CELL and own[near] < own[cell]:
                ahead += 1
                taken += standing[near] >= 0
        if taken == ahead:
            for near in neighbours[cell]:
                if near != NO_CELL and own[near] < own[cell]:
                    rewards[standing[near]] -= blame / ahead
    return rewards
