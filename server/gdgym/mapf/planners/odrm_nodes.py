"""The nodes of ODrM*: records in one pool of integers, with a hash table to find them.

A node is the joint state of some of the agents, and is named by its offset in the pool. Its
fields are followed by three rows: the agents, their states, and the collision set.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.int32]

NONE = 0
"""No record starts at 0, because the pool's header is there."""
NEVER = 1 << 30

# The pool's header.
USED = 0
NODES = 1
HEADER = 2

# A node's fields.
SIZE = 0  # How many agents it has.
HASH = 1
NEXT_IN_BUCKET = 2
DISTANCE = 3  # The sum of each agent's own distance to its goal.
ESTIMATE = 4  # At least the cost of PLAN, and at most inflation times the least cost; or NEVER.
COUPLED = 5  # Whether the collision set is one group of all its agents.
PLAN = 6  # The offset of rows of states that lead from here to the goals, or NONE.
PLAN_STEPS = 7
COST = 8  # From the start of the running search, or NEVER if that has not come here.
PARENT = 9
NEXT_SEEN = 10
FIELDS = 11


@njit(cache=True, nogil=True)
def allocate(pool: Ints, size: int) -> int:
    """The caller has checked that there is room."""
    pool[USED] += size
    return int(pool[USED] - size)


@njit(cache=True, nogil=True)
def node_for(pool: Ints, buckets: Ints, key: Ints, size: int) -> int:
    """Finds or adds the node whose agents and then states begin `key`."""
    code = 0
    for index in range(2 * size):
        code = (code + int(key[index]) + 1) * 1_540_483_477 & 0x7FFFFFFF
        code ^= code >> 15
    bucket = code & (len(buckets) - 1)
    node = int(buckets[bucket])
    while node != NONE:
        if pool[node + HASH] == code and pool[node + SIZE] == size:
            same = 0
            while same < 2 * size and pool[node + FIELDS + same] == key[same]:
                same += 1
            if same == 2 * size:
                return node
        node = pool[node + NEXT_IN_BUCKET]

    node = allocate(pool, FIELDS + 3 * size)
    for field in range(FIELDS):
        pool[node + field] = 0
    pool[node + SIZE], pool[node + HASH], pool[node + COST] = size, code, NEVER
    pool[node + NEXT_IN_BUCKET], buckets[bucket] = buckets[bucket], node
    for index in range(2 * size):
        pool[node + FIELDS + index] = key[index]
    for member in range(size):
        pool[node + FIELDS + 2 * size + member] = member
    pool[NODES] += 1
    return node


@njit(cache=True, nogil=True)
def couple(pool: Ints, node: int, one: int, other: int) -> None:
    """Joins the groups of two members. Each member is labelled with the first of its group."""
    size = pool[node + SIZE]
    labels = node + FIELDS + 2 * size
    kept = min(pool[labels + one], pool[labels + other])
    lost = max(pool[labels + one], pool[labels + other])
    pool[node + COUPLED] = True
    for label in range(labels, labels + size):
        if pool[label] == lost:
            pool[label] = kept
        if pool[label] != 0:
            pool[node + COUPLED] = False


@njit(cache=True, nogil=True)
def rehash(pool: Ints, old_buckets: Ints, buckets: Ints) -> None:
    """Moves the nodes of some old buckets into a table whose length is a power of two."""
    for node in old_buckets:
        while node != NONE:
            following = pool[node + NEXT_IN_BUCKET]
            bucket = pool[node + HASH] & (len(buckets) - 1)
            pool[node + NEXT_IN_BUCKET], buckets[bucket] = buckets[bucket], node
            node = following
