"""Spots two agents in a corridor that can only pass by backing up to a junction.

From Okumura, "Improving LaCAM for Scalable Eventually Optimal Multi-Agent Pathfinding", 2023.
"""

from numba import njit

from gdgym.mapf.grid import NO_CELL, Distances, Neighbours
from gdgym.mapf.instance import Cells

NOBODY = -1


@njit(cache=True, nogil=True)
def swap_partner(
    neighbours: Neighbours,
    distances: Distances,
    standing: Cells,
    targets: Cells,
    agent: int,
    here: int,
    wanted: int,
) -> int:
    """The agent that should follow this one backwards, or NOBODY.

    `standing` is the agent on each cell, and `targets` each agent's next cell so far.
    """
    partner = NOBODY
    for side in range(4):
        near = neighbours[here, side]
        if near == NO_CELL or standing[near] == NOBODY:
            continue
        other = standing[near]
        if near == wanted:
            if targets[other] == NO_CELL and _is_stuck(
                neighbours, distances, standing, agent, other, here, wanted
            ):
                partner = other
                break
        # Going on would put this agent in the way of one that comes after it.
        elif _is_stuck(neighbours, distances, standing, other, agent, here, wanted):
            partner = other
    if partner == NOBODY:
        return NOBODY
    front, back = wanted, here
    while back != wanted:  # A ring has no junction.
        count, onward = _exits(neighbours, distances, standing, front, back)
        if count != 1:
            return partner if count else NOBODY
        front, back = back, onward
    return NOBODY


@njit(cache=True, nogil=True)
def _is_stuck(
    neighbours: Neighbours,
    distances: Distances,
    standing: Cells,
    pusher: int,
    pushed: int,
    back: int,
    front: int,
) -> bool:
    """Whether pushing along the corridor ends with the two still wanting to trade places."""
    while distances[pusher, front] < distances[pusher, back]:
        count, onward = _exits(neighbours, distances, standing, back, front)
        if count > 1:
            return False
        if count == 0:
            break
        back, front = front, onward
    in_the_way = distances[pusher, back] == 0 or distances[pusher, front] < distances[pusher, back]
    return bool(in_the_way and distances[pushed, back] < distances[pushed, front])


@njit(cache=True, nogil=True)
def _exits(
    neighbours: Neighbours, distances: Distances, standing: Cells, before: int, cell: int
) -> tuple[int, int]:
    """How many ways lead on from a cell, and one of them."""
    count, onward = 0, NO_CELL
    for side in range(4):
        near = neighbours[cell, side]
        if near < 0 or near == before:
            continue
        if standing[near] != NOBODY and distances[standing[near], near] == 0:
            openings = 0
            for far in range(4):
                openings += neighbours[near, far] != NO_CELL
            if openings == 1:  # A dead end with its owner at home is no place to step aside.
                continue
        count, onward = count + 1, near
    return count, onward
