"""PIBT: each agent takes its best free cell, and makes whoever stands there move first.

From Okumura et al., "Priority Inheritance with Backtracking for Iterative Multi-agent Path
Finding", 2022, with the swap rule of `swap.py`.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.grid import NO_CELL, Distances, Neighbours
from gdgym.mapf.instance import Cells, Instance, Limits, Paths
from gdgym.mapf.planners.stepwise import play
from gdgym.mapf.planners.swap import NOBODY, swap_partner

Agents = NDArray[np.int32]


def pibt(instance: Instance, limits: Limits, seed: int = 0) -> Paths:
    """The paths that it got, whether or not they end on the goals."""
    return play(_steps, instance, limits, seed)


def _steps(
    instance: Instance, neighbours: Neighbours, distances: Distances, random: np.random.Generator
) -> Iterator[Cells]:
    cells = instance.starts
    order = ranks = farthest_first(distances, cells)
    while True:
        cells = next_cells(neighbours, distances, cells, order, random)
        order = next_order(order, ranks, cells, instance.goals)
        yield cells


def farthest_first(distances: Distances, starts: Cells) -> Agents:
    """The order of priority at the start, which also breaks later ties."""
    return np.argsort(-distances[np.arange(len(starts)), starts], kind="stable").astype(np.int32)


@njit(cache=True, nogil=True)
def next_order(order: Agents, ranks: Agents, cells: Cells, goals: Cells) -> Agents:
    """Whoever has been off their goal longest comes first, so those on it go to the back."""
    result = np.empty(len(order), np.int32)
    count = 0
    for at_home in (False, True):
        for agent in ranks if at_home else order:
            if (cells[agent] == goals[agent]) == at_home:
                result[count] = agent
                count += 1
    return result


@njit(cache=True, nogil=True)
def next_cells(
    neighbours: Neighbours,
    distances: Distances,
    cells: Cells,
    order: Agents,
    random: np.random.Generator,
) -> Cells:
    """Where everyone stands after one step. `order` lists the agents, highest priority first."""
    targets = np.full(len(cells), NO_CELL, np.int32)
    board = np.full((2, len(neighbours)), NOBODY, np.int32)
    complete_step(neighbours, distances, cells, order, random, targets, board)
    return targets


@njit(cache=True, nogil=True)
def complete_step(
    neighbours: Neighbours,
    distances: Distances,
    cells: Cells,
    order: Agents,
    random: np.random.Generator,
    targets: Cells,
    board: Agents,
) -> bool:
    """Fills in the targets that are NO_CELL around those that are given, if it can.

    `board` is scratch space of shape [2, cell], all NOBODY before and after.
    """
    standing, claimed = board[0], board[1]
    possible = True
    for agent in range(len(cells)):
        standing[cells[agent]] = agent
    for agent in range(len(cells)):
        target = targets[agent]
        if target != NO_CELL:
            other = standing[target]
            swaps = other != NOBODY and other != agent and targets[other] == cells[agent]
            possible = possible and claimed[target] == NOBODY and not swaps
            claimed[target] = agent

    # The chain of agents that push one another is a stack, as it can be thousands long.
    chain = np.empty((len(cells), 4), np.int32)  # Agent, options, options tried, swap partner.
    options = np.empty((len(cells), 5), np.int32)
    costs = np.empty(5)
    for first in order:
        if not possible:
            break
        depth = -1
        entering = first if targets[first] == NO_CELL else NOBODY
        while entering != NOBODY or depth >= 0:
            if entering != NOBODY:
                depth += 1
                here, count, crowded = cells[entering], 0, False
                for side in range(5):
                    cell = neighbours[here, side] if side < 4 else here
                    if cell == NO_CELL:
                        continue
                    crowded = crowded or (side < 4 and standing[cell] != NOBODY)
                    cost = distances[entering, cell] + random.random()
                    slot = count
                    while slot and costs[slot - 1] > cost:
                        costs[slot], options[depth, slot] = (
                            costs[slot - 1],
                            options[depth, slot - 1],
                        )
                        slot -= 1
                    costs[slot], options[depth, slot] = cost, cell
                    count += 1
                partner, wanted = NOBODY, options[depth, 0]
                if crowded and wanted != here:
                    partner = swap_partner(
                        neighbours, distances, standing, targets, entering, here, wanted
                    )
                chain[depth, 0], chain[depth, 1] = entering, count
                chain[depth, 2], chain[depth, 3] = 0, partner
                entering = NOBODY

            agent, count, tried = chain[depth, 0], chain[depth, 1], chain[depth, 2]
            if tried == count:  # It stays, and whoever pushed it tries another cell.
                targets[agent], claimed[cells[agent]] = cells[agent], agent
                possible = depth > 0
                depth -= 1
                continue
            chain[depth, 2] += 1
            # One that has a partner backs away from its goal.
            cell = options[depth, tried if chain[depth, 3] == NOBODY else count - 1 - tried]
            other = standing[cell]
            if claimed[cell] != NOBODY or (other != NOBODY and targets[other] == cells[agent]):
                continue
            targets[agent], claimed[cell] = cell, agent
            if other != NOBODY and targets[other] == NO_CELL:
                entering = other
                continue

            while depth >= 0:  # The whole chain moves, and partners follow.
                here, partner = cells[chain[depth, 0]], chain[depth, 3]
                backed = partner != NOBODY and chain[depth, 2] == 1
                if backed and targets[partner] == NO_CELL and claimed[here] == NOBODY:
                    targets[partner], claimed[here] = here, partner
                depth -= 1

    for agent in range(len(cells)):
        standing[cells[agent]] = NOBODY
        if targets[agent] != NO_CELL:
            claimed[targets[agent]] = NOBODY
    return possible
