"""LaCAM: a depth-first search over where everyone stands, with PIBT proposing each successor.

From Okumura, "LaCAM: Search-Based Algorithm for Quick Multi-Agent Pathfinding", 2023, and
"Improving LaCAM for Scalable Eventually Optimal Multi-Agent Pathfinding", 2023. It stops at the
first plan. Given time and memory it finds one if there is one.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.grid import NO_CELL, UNREACHABLE, Distances, Neighbours
from gdgym.mapf.instance import Cells, Instance, Limits, Paths
from gdgym.mapf.planners.pibt import Agents, complete_step, farthest_first, next_order
from gdgym.mapf.planners.swap import NOBODY
from gdgym.mapf.planners.warm_up import WARM_UP, WARM_UP_LIMITS
from gdgym.mapf.planners.workspace import OverBudgetError, Workspace

Nodes = NDArray[np.int32]
"""A row for each configuration: the fields below, then each agent's cell, then their order."""

PARENT, TIME = 0, 1
PINNED, CHOICE = 2, 3
"""The next constraint to try: how many agents' moves it fixes, and a digit for each one's move.

Counting through these is the paper's breadth-first constraint tree, with nothing to store.
"""
ABOVE, BELOW = 4, 5
"""The open stack is a linked list, so that a node met again can move to the top."""
HASH, SAME_BUCKET = 6, 7
FIELDS = 8

NO_NODE, START = 0, 1
"""Row 0 is spare: it ends every list, and takes the writes to a missing link."""
RESTART_CHANCE = 0.001
MAX_BUCKETS = 1 << 20
MOVES_PER_CALL = 50_000
"""A few milliseconds of work. Between calls the clock is read, and Ctrl+C gets through."""


def lacam(instance: Instance, limits: Limits, seed: int = 0) -> Paths | None:
    """None if there is no plan, or time or memory ran out. `limits.steps` does not apply."""
    _solve(WARM_UP, Workspace(WARM_UP_LIMITS), 1, seed)
    buckets = min(limits.megabytes << 14, MAX_BUCKETS)  # A sixteenth of the memory at most.
    try:
        return _solve(instance, Workspace(limits), buckets, seed)
    except OverBudgetError:
        return None


def _solve(instance: Instance, workspace: Workspace, bucket_count: int, seed: int) -> Paths | None:
    neighbours, distances = workspace.map_tables(instance)
    agents, starts, goals = instance.agents, instance.starts, instance.goals
    if (distances[np.arange(agents), starts] == UNREACHABLE).any():
        return None
    if (starts == goals).all():
        return starts[None].copy()
    nodes = np.zeros((START + 1, FIELDS + 2 * agents), np.int32)
    workspace.claim(nodes.nbytes + 4 * bucket_count)
    buckets = np.zeros(bucket_count, np.int32)
    board = np.full((2, len(neighbours)), NOBODY, np.int32)
    nodes[START, FIELDS:] = np.r_[starts, farthest_first(distances, starts)]
    _find_or_add(nodes, buckets, START)
    random = np.random.default_rng(seed)
    top, count, found = START, START + 1, False
    while not found:
        if top == NO_NODE:
            return None
        workspace.check_time()
        if count == len(nodes):
            nodes = workspace.grown(nodes, count, count + 1)
        top, count, found = _search(
            neighbours, distances, goals, nodes, buckets, board, top, count, random
        )
    chain = []
    while top != NO_NODE:
        chain.append(top)
        top = nodes[top, PARENT]
    workspace.claim(len(chain) * starts.nbytes)
    return nodes[chain[::-1], FIELDS : FIELDS + agents]


@njit(cache=True, nogil=True)
def _search(
    neighbours: Neighbours,
    distances: Distances,
    goals: Cells,
    nodes: Nodes,
    buckets: NDArray[np.int32],
    board: Agents,
    top: int,
    count: int,
    random: np.random.Generator,
) -> tuple[int, int, bool]:
    """Goes on for a while. Gives the top node, the rows in use, and whether the top is the goal."""
    agents = len(goals)
    ranks = nodes[START, FIELDS + agents :]
    options = np.empty(5, np.int32)
    for _ in range(1 + MOVES_PER_CALL // agents):
        if top == NO_NODE or count == len(nodes):
            break
        if nodes[top, PINNED] > agents:  # Every successor has been tried.
            top = nodes[top, BELOW]
            continue
        cells, order = nodes[top, FIELDS : FIELDS + agents], nodes[top, FIELDS + agents :]
        targets = nodes[count, FIELDS : FIELDS + agents]
        nodes[count, :FIELDS], targets[:] = 0, NO_CELL
        choice, is_last = nodes[top, CHOICE], True
        for agent in order[: nodes[top, PINNED]]:
            options[0], size = cells[agent], 1
            for side in range(4):
                options[size] = neighbours[cells[agent], side]
                size += options[size] != NO_CELL
            # The hash varies which move comes first from node to node.
            targets[agent] = options[(choice + (nodes[top, HASH] >> agent % 16)) % size]
            is_last = is_last and choice % size == size - 1
            choice //= size
        nodes[top, PINNED] += is_last
        nodes[top, CHOICE] = 0 if is_last else nodes[top, CHOICE] + 1
        if not complete_step(neighbours, distances, cells, order, random, targets, board):
            continue

        node = _find_or_add(nodes, buckets, count)
        is_new = at_goals = node == count
        if is_new or nodes[top, TIME] + 1 < nodes[node, TIME]:
            nodes[node, PARENT], nodes[node, TIME] = top, nodes[top, TIME] + 1
        if is_new:
            count += 1
            for slot, agent in enumerate(next_order(order, ranks, targets, goals)):
                nodes[node, FIELDS + agents + slot] = agent
                at_goals = at_goals and targets[agent] == goals[agent]
        elif random.random() < RESTART_CHANCE:
            node = START
        if node != top and nodes[node, PINNED] <= agents:
            above, below = nodes[node, ABOVE], nodes[node, BELOW]
            nodes[above, BELOW], nodes[below, ABOVE] = below, above
            nodes[top, ABOVE], nodes[node, BELOW] = node, top
            top = node
        if at_goals:
            return top, count, True
    return top, count, False


@njit(cache=True, nogil=True)
def _find_or_add(nodes: Nodes, buckets: NDArray[np.int32], row: int) -> int:
    """The node with the same cells as this row, which is the row itself if they are new."""
    end = FIELDS + (nodes.shape[1] - FIELDS) // 2
    code = 0
    for column in range(FIELDS, end):
        code = (code * 1_000_003 + int(nodes[row, column])) % 2_147_483_647
    node = buckets[code % len(buckets)]
    while node != NO_NODE:
        column = FIELDS
        while (
            nodes[node, HASH] == code and column < end and nodes[node, column] == nodes[row, column]
        ):
            column += 1
        if column == end:
            return int(node)
        node = nodes[node, SAME_BUCKET]
    nodes[row, HASH], nodes[row, SAME_BUCKET] = code, buckets[code % len(buckets)]
    buckets[code % len(buckets)] = row
    return row
