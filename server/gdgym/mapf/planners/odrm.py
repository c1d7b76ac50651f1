"""ODrM*: recursive M* with operator decomposition (Ferner, Wagner and Choset, ICRA 2013).

Agents follow their own shortest paths until they collide. Each group that has collided is planned
by a search of its own, and only a group that cannot be split tries joint moves, an agent at a time.
"""

import functools
import math

import numpy as np

from gdgym.mapf.instance import Instance, Limits, Paths
from gdgym.mapf.planners import odrm_nodes as nodes
from gdgym.mapf.planners import odrm_search as kernels
from gdgym.mapf.planners.odrm_search import Search
from gdgym.mapf.planners.workspace import SLICE, OverBudgetError, Workspace

_FIRST_POOL = 1 << 15
_FIRST_TABLE = 1 << 11
_LARGEST_POOL = 1 << 30
"""Doubling a larger one would pass what an int32 offset can reach."""


def odrm(instance: Instance, limits: Limits, inflation: float = 1.0) -> Paths | None:
    """A plan whose sum of costs is at most `inflation` times the least.

    None if there is no plan, or none was found within `limits.seconds` and `limits.megabytes`.
    """
    if not 1 <= inflation < math.inf:
        raise ValueError(f"inflation is {inflation}, but must be a finite number of at least 1")
    _compile()
    try:
        return _plan(instance, Workspace(limits), float(inflation))
    except OverBudgetError:
        return None


@functools.cache
def _compile() -> None:
    cell = np.zeros(1, np.int32)
    _plan(Instance(np.zeros((1, 1), np.bool_), cell, cell), Workspace(Limits(math.inf)), 1.0)
    nodes.rehash(cell, cell, cell)


def _plan(instance: Instance, workspace: Workspace, inflation: float) -> Paths | None:
    agents = instance.agents
    search = _new_search(instance, workspace, inflation)
    root = kernels.start(search, agents)
    while not kernels.advance(search, SLICE):
        workspace.check_time()
        search = _with_room(search, workspace)
    plan, steps = search.pool[root + nodes.PLAN], search.pool[root + nodes.PLAN_STEPS]
    if plan == nodes.NONE:
        return None
    states = search.pool[plan : plan + (steps + 1) * agents].reshape(steps + 1, agents)
    workspace.claim(states.nbytes)
    return states >> 1


def _new_search(instance: Instance, workspace: Workspace, inflation: float) -> Search:
    agents = instance.agents
    neighbours, distances = workspace.map_tables(instance)
    pool_size = _FIRST_POOL + 3 * agents
    workspace.claim(4 * pool_size + (4 + 16) * _FIRST_TABLE + 16 * agents)
    pool = np.empty(pool_size, np.int32)
    pool[nodes.USED], pool[nodes.NODES] = nodes.HEADER, 0
    return Search(
        neighbours,
        distances,
        inflation,
        pool,
        buckets=np.zeros(_FIRST_TABLE, np.int32),
        heap=np.empty((_FIRST_TABLE, 2), np.int64),
        registers=np.zeros(kernels.REGISTERS, np.int64),
        key=np.concatenate([np.arange(agents), 2 * instance.starts], dtype=np.int32),
        sources=np.empty((agents, 2), np.int32),
        occupants=np.zeros((2, len(neighbours)), np.int32),
    )


def _with_room(search: Search, workspace: Workspace) -> Search:
    """Grows one array at most, so that the old one is freed before the next grows."""
    pool, heap, buckets = search.pool, search.heap, search.buckets
    if (needed := int(search.registers[kernels.POOL_NEEDED])) > len(pool):
        if needed > _LARGEST_POOL:
            raise OverBudgetError
        return search._replace(pool=workspace.grown(pool, int(pool[nodes.USED]), needed))
    if (needed := int(search.registers[kernels.HEAP_NEEDED])) > len(heap):
        used = int(search.registers[kernels.HEAP_END])
        return search._replace(heap=workspace.grown(heap, used, needed))
    if pool[nodes.NODES] > len(buckets):
        workspace.claim(4 * buckets.nbytes)
        larger = np.zeros(4 * len(buckets), np.int32)
        for first in range(0, len(buckets), _FIRST_TABLE):
            workspace.check_time()
            nodes.rehash(pool, buckets[first : first + _FIRST_TABLE], larger)
        workspace.release(buckets.nbytes)
        return search._replace(buckets=larger)
    return search
