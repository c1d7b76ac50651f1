"""The search of ODrM*, as kernels that can stop after any expansion and resume.

An agent's state is `2 * cell + settled`. On its goal it may settle, and then never moves or pays
again. Every other step costs 1, waiting on the goal too, which gives the standard sum of costs.

A node stays open until all its agents are coupled and it has offered every joint move. So the
least priority never exceeds inflation times the least cost, from the start or from any node seen.
That bounds each plan, and lets later searches reuse the plans and estimates of earlier ones.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.grid import NO_CELL, Distances, Neighbours
from gdgym.mapf.planners.heap import Heap, drop_least, push
from gdgym.mapf.planners.odrm_nodes import (
    COST,
    COUPLED,
    DISTANCE,
    ESTIMATE,
    FIELDS,
    NEVER,
    NEXT_SEEN,
    NONE,
    PARENT,
    PLAN,
    PLAN_STEPS,
    SIZE,
    USED,
    Ints,
    allocate,
    couple,
    node_for,
)

# Registers. A search for a group saves the first three of its caller in the pool.
CALLER = 0
HEAP_START = 1
LAST_SEEN = 2
HEAP_END = 3
POOL_NEEDED = 4
HEAP_NEEDED = 5
WORK = 6
REGISTERS = 7

# A joint move that only the first members have chosen. On the heap its offset is negated.
_ORIGIN = 0
_EARLIER = 1  # The partial move that this one extends.
_CHOSEN = 2  # How many members have chosen.
_STATE = 3  # What the last of them chose.
_PAID = 4
_PARTIAL_FIELDS = 5

_MOVES = 6  # Four sides, waiting and settling.
_LARGEST_ESTIMATE = NEVER - 1
_LOW_BITS = (1 << 31) - 1


class Search(NamedTuple):
    neighbours: Neighbours
    distances: Distances
    inflation: float
    pool: Ints
    buckets: Ints
    heap: Heap
    """The open lists of the running search and its callers."""
    registers: NDArray[np.int64]
    key: Ints
    """Room for the agents and states of one node."""
    sources: Ints
    """For each member of the node in hand, its group's node and its column there."""
    occupants: Ints
    """As [parity of time, cell]. Never cleared, so an entry counts only if its member agrees."""


@njit(cache=True, nogil=True)
def _inflated(inflation: float, distance: int) -> int:
    return int(min(inflation * distance, _LARGEST_ESTIMATE))


@njit(cache=True, nogil=True)
def _has_room(search: Search, integers: int, entries: int) -> bool:
    registers = search.registers
    registers[POOL_NEEDED] = search.pool[USED] + integers
    registers[HEAP_NEEDED] = registers[HEAP_END] + entries
    return bool(
        registers[POOL_NEEDED] <= len(search.pool) and registers[HEAP_NEEDED] <= len(search.heap)
    )


@njit(cache=True, nogil=True)
def _open(
    heap: Heap, registers: NDArray[np.int64], item: int, cost: int, estimate: int, distance: int
) -> None:
    """Among equal priorities, the item nearest the goals comes first."""
    key = (cost + estimate) << 31 | distance
    push(heap, registers[HEAP_START], registers[HEAP_END], key, item << 31 | cost)
    registers[HEAP_END] += 1


@njit(cache=True, nogil=True)
def _close_best(heap: Heap, registers: NDArray[np.int64]) -> None:
    drop_least(heap, registers[HEAP_START], registers[HEAP_END])
    registers[HEAP_END] -= 1


@njit(cache=True, nogil=True)
def _keyed_node(search: Search, size: int) -> int:
    pool, key, distances = search.pool, search.key, search.distances
    node = node_for(pool, search.buckets, key, size)
    if pool[node + DISTANCE] == 0:
        for member in range(size):
            pool[node + DISTANCE] += distances[key[member], key[size + member] >> 1]
        pool[node + ESTIMATE] = _inflated(search.inflation, pool[node + DISTANCE])
    search.registers[WORK] += 50 + size
    return node


@njit(cache=True, nogil=True)
def _reach(
    pool: Ints, heap: Heap, registers: NDArray[np.int64], node: int, parent: int, cost: int
) -> None:
    if cost >= pool[node + COST] or pool[node + ESTIMATE] == NEVER:
        return
    if pool[node + COST] == NEVER:
        pool[node + NEXT_SEEN], registers[LAST_SEEN] = registers[LAST_SEEN], node
    pool[node + COST], pool[node + PARENT] = cost, parent
    _open(heap, registers, node, cost, pool[node + ESTIMATE], pool[node + DISTANCE])


@njit(cache=True, nogil=True)
def _begin_search(search: Search, start: int) -> None:
    pool, registers = search.pool, search.registers
    saved = allocate(pool, HEAP_END)
    for register in range(HEAP_END):
        pool[saved + register] = registers[register]
    registers[CALLER], registers[LAST_SEEN] = saved, NONE
    registers[HEAP_START] = registers[HEAP_END]
    _reach(pool, search.heap, registers, start, NONE, 0)


@njit(cache=True, nogil=True)
def _end_search(pool: Ints, registers: NDArray[np.int64], priority: int) -> None:
    """Each node seen learns from the final priority, which is negative if there is no plan."""
    node = registers[LAST_SEEN]
    while node != NONE:
        learnt = NEVER if priority < 0 else min(priority - pool[node + COST], _LARGEST_ESTIMATE)
        pool[node + ESTIMATE] = max(pool[node + ESTIMATE], learnt)
        pool[node + COST] = NEVER
        node = pool[node + NEXT_SEEN]
    registers[HEAP_END] = registers[HEAP_START]
    saved = registers[CALLER]
    for register in range(HEAP_END):
        registers[register] = pool[saved + register]


@njit(cache=True, nogil=True)
def _choose_move(search: Search, node: int, partial: int, distance: int) -> None:
    """Operator decomposition: opens each move of the next member, the earlier moves being fixed."""
    pool, key, distances = search.pool, search.key, search.distances
    heap, registers, neighbours = search.heap, search.registers, search.neighbours
    size = pool[node + SIZE]
    states = node + FIELDS + size
    member = 0 if partial == NONE else pool[partial + _CHOSEN]
    paid_before = 0 if partial == NONE else pool[partial + _PAID]
    for index in range(2 * size):
        key[index] = pool[node + FIELDS + index]
    earlier = partial
    while earlier != NONE:
        key[size + pool[earlier + _CHOSEN] - 1] = pool[earlier + _STATE]
        earlier = pool[earlier + _EARLIER]
    agent, here, settled = key[member], key[size + member] >> 1, key[size + member] & 1
    registers[WORK] += _MOVES * size

    for move in range(_MOVES):
        settles = move == _MOVES - 1
        cell = neighbours[here, move] if move < 4 else here
        allowed = distances[agent, here] == 0 if settles else cell != NO_CELL and not settled
        for other in range(size):
            was, now = pool[states + other], key[size + other]
            if other < member and (now >> 1 == cell or (now >> 1 == here and was >> 1 == cell)):
                allowed = False
            if other > member and was == 2 * cell + 1:
                allowed = False
        if not allowed:
            continue
        state, paid = 2 * cell + settles, paid_before + 1 - settles
        left = distance - distances[agent, here] + distances[agent, cell]
        cost = pool[node + COST] + paid
        inherited = int(max(pool[node + ESTIMATE] - search.inflation * paid, 0.0))
        estimate = max(_inflated(search.inflation, left), inherited)
        if member == size - 1:
            key[size + member] = state
            child = _keyed_node(search, size)
            if cost < pool[child + COST]:
                pool[child + ESTIMATE] = max(pool[child + ESTIMATE], estimate)
                _reach(pool, heap, registers, child, node, cost)
        else:
            longer = allocate(pool, _PARTIAL_FIELDS)
            pool[longer + _ORIGIN], pool[longer + _EARLIER] = node, partial
            pool[longer + _CHOSEN], pool[longer + _STATE] = member + 1, state
            pool[longer + _PAID] = paid
            _open(heap, registers, -longer, cost, estimate, left)


@njit(cache=True, nogil=True)
def _find_groups(search: Search, node: int) -> tuple[int, int]:
    """Fills `sources`. Returns the sum of the groups' estimates, and a group with no plan yet."""
    pool, key, sources, distances = search.pool, search.key, search.sources, search.distances
    size = pool[node + SIZE]
    agents, states, labels = node + FIELDS, node + FIELDS + size, node + FIELDS + 2 * size
    for member in range(size):
        sources[member, 0], sources[member, 1] = NONE, 0
        sources[pool[labels + member], 1] += 1
    estimate, alone, unplanned = 0, 0, NONE
    for first in range(size):
        if pool[labels + first] != first:
            continue
        count = sources[first, 1]
        if count == 1:
            alone += distances[pool[agents + first], pool[states + first] >> 1]
            continue
        column = 0
        for member in range(first, size):
            if pool[labels + member] == first:
                key[column], key[count + column] = pool[agents + member], pool[states + member]
                sources[member, 1] = column
                column += 1
        group = _keyed_node(search, count)
        for member in range(first, size):
            if pool[labels + member] == first:
                sources[member, 0] = group
        search.registers[WORK] += size
        if pool[group + ESTIMATE] == NEVER:
            return NEVER, NONE
        estimate += pool[group + ESTIMATE]
        if pool[group + PLAN] == NONE:
            unplanned = group
    return min(estimate + _inflated(search.inflation, alone), _LARGEST_ESTIMATE), unplanned


@njit(cache=True, nogil=True)
def _trace(search: Search, node: int, rows: int, steps: int) -> tuple[int, int, int]:
    """Writes the states at offset `rows` as groups follow their plans and the rest head home.

    Returns how many steps are free of collisions, and the two members that collide after them.
    """
    pool, sources, occupants = search.pool, search.sources, search.occupants
    neighbours, distances = search.neighbours, search.distances
    size = pool[node + SIZE]
    for member in range(size):
        pool[rows + member] = pool[node + FIELDS + size + member]
        occupants[0, pool[rows + member] >> 1] = member
    for time in range(1, steps + 1):
        before, row = rows + (time - 1) * size, rows + time * size
        for member in range(size):
            agent, group = pool[node + FIELDS + member], sources[member, 0]
            here = pool[before + member] >> 1
            state = 2 * here + 1
            if group != NONE and time <= pool[group + PLAN_STEPS]:
                state = pool[pool[group + PLAN] + time * pool[group + SIZE] + sources[member, 1]]
            elif distances[agent, here] > 0:
                for side in range(4):
                    near = neighbours[here, side]
                    if near != NO_CELL and distances[agent, near] < distances[agent, here]:
                        state = 2 * near
                        break
            cell = state >> 1
            other = occupants[time & 1, cell]
            if other < member and pool[row + other] >> 1 == cell:
                return time - 1, member, other
            other = occupants[~time & 1, cell]
            was_there = other < member and pool[before + other] >> 1 == cell
            if was_there and pool[row + other] >> 1 == here:
                return time - 1, member, other
            pool[row + member], occupants[time & 1, cell] = state, member
    return steps, 0, 0


@njit(cache=True, nogil=True)
def _propagate(search: Search, node: int, rows: int, steps: int, one: int, other: int) -> None:
    """Opens the states on the way to a collision, each with the two colliding members coupled."""
    pool, key = search.pool, search.key
    size = pool[node + SIZE]
    for time in range(1, steps + 1):
        cost = pool[node + COST]
        for member in range(size):
            key[member] = pool[node + FIELDS + member]
            key[size + member] = pool[rows + time * size + member]
            cost += 1 - (key[size + member] & 1)
        later = _keyed_node(search, size)
        if pool[later + ESTIMATE] == NEVER:
            return
        couple(pool, later, one, other)
        _reach(pool, search.heap, search.registers, later, node, cost)
        node = later


@njit(cache=True, nogil=True)
def _finish(search: Search, node: int, rows: int, steps: int) -> bool:
    """Ends the search. Every node on the way to `node` gets a plan that goes on with `rows`."""
    pool = search.pool
    size = pool[node + SIZE]
    priority = pool[node + COST] + pool[node + ESTIMATE]
    depth, earlier = 0, pool[node + PARENT]
    while earlier != NONE:
        depth, earlier = depth + 1, pool[earlier + PARENT]
    # Twice the steps, because `rows` may be at the end of the pool.
    if not _has_room(search, (depth + 2 * (steps + 1)) * size, 0):
        return False
    row = allocate(pool, (depth + steps + 1) * size) + depth * size
    for index in range((steps + 1) * size):
        pool[row + index] = pool[rows + index]
    while node != NONE:
        for member in range(size):
            pool[row + member] = pool[node + FIELDS + size + member]
        pool[node + PLAN], pool[node + PLAN_STEPS] = row, steps
        node, row, steps = pool[node + PARENT], row - size, steps + 1
    _end_search(pool, search.registers, priority)
    return True


@njit(cache=True, nogil=True)
def _follow_groups(search: Search, node: int) -> bool:
    """Expands the best node, whose agents are not all coupled. False if that needs more room."""
    pool, heap, registers = search.pool, search.heap, search.registers
    size = pool[node + SIZE]
    estimate, unplanned = _find_groups(search, node)
    if estimate > pool[node + ESTIMATE]:
        pool[node + ESTIMATE] = estimate
        _close_best(heap, registers)
        if estimate != NEVER:
            _open(heap, registers, node, pool[node + COST], estimate, pool[node + DISTANCE])
        return True
    if unplanned != NONE:
        _begin_search(search, unplanned)
        return True

    steps = 0
    for member in range(size):
        agent, cell = pool[node + FIELDS + member], pool[node + FIELDS + size + member] >> 1
        group = search.sources[member, 0]
        own = search.distances[agent, cell] if group == NONE else pool[group + PLAN_STEPS]
        steps = max(steps, own)
    if not _has_room(search, (steps + 1) * (FIELDS + 4 * size), steps):
        return False
    rows = len(pool) - (steps + 1) * size
    safe_steps, one, other = _trace(search, node, rows, steps)
    registers[WORK] += (safe_steps + 1) * size
    if safe_steps == steps:
        return _finish(search, node, rows, steps)
    couple(pool, node, one, other)
    # While there are several groups, their own searches cover every repair on the way.
    if pool[node + COUPLED]:
        _propagate(search, node, rows, safe_steps, one, other)
    return True


@njit(cache=True, nogil=True)
def start(search: Search, size: int) -> int:
    """Begins the search from the node in `search.key`, and returns that node."""
    node = _keyed_node(search, size)
    _begin_search(search, node)
    return node


@njit(cache=True, nogil=True)
def advance(search: Search, work: int) -> bool:
    """Searches until done, which returns True, or until it has done `work` or needs more room."""
    pool, heap, registers = search.pool, search.heap, search.registers
    room = _MOVES * (FIELDS + 3 * len(search.distances))
    registers[WORK] = 0
    while registers[CALLER] != NONE:
        if registers[WORK] > work or not _has_room(search, room, _MOVES):
            return False
        registers[WORK] += 50
        best = registers[HEAP_START]
        if best == registers[HEAP_END]:
            _end_search(pool, registers, -1)
            continue
        distance, item, cost = heap[best, 0] & _LOW_BITS, heap[best, 1] >> 31, heap[best, 1]
        node, partial = (item, NONE) if item > 0 else (pool[_ORIGIN - item], -item)
        paid = 0 if partial == NONE else pool[partial + _PAID]
        if cost & _LOW_BITS != pool[node + COST] + paid:
            _close_best(heap, registers)  # A cheaper way here has been found since.
        elif pool[node + PLAN] != NONE:
            rows, steps = pool[node + PLAN], pool[node + PLAN_STEPS]
            if not _finish(search, node, rows, steps):
                return False
        elif pool[node + COUPLED]:
            _close_best(heap, registers)
            _choose_move(search, node, partial, distance)
        elif not _follow_groups(search, node):
            return False
    return True
