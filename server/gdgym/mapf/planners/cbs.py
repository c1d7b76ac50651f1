"""Conflict-based search (Sharon, Stern, Felner and Sturtevant, 2015), for the least sum of costs.

With cardinal conflicts first and bypasses (Boyarski et al., 2015), a heuristic from cardinal
conflicts (Felner et al., 2018) and target reasoning (Li et al., 2020).
"""

import functools
import heapq
import itertools
import math
from dataclasses import dataclass

import numpy as np

from gdgym.mapf.instance import Instance, Limits, Paths
from gdgym.mapf.planners.cbs_conflicts import Conflicts, Timetable
from gdgym.mapf.planners.cbs_routes import ANY_MOVE, FOREVER, NO_MOVE, Ban, Route, Router
from gdgym.mapf.planners.workspace import OverBudgetError, Workspace

_NODE_BYTES = 768
_ROUTE_BYTES = 384
"""Upper bounds on the Python objects of each, apart from what grows with agents or steps."""

Constraints = tuple[int, Ban, "Constraints"] | None
"""A linked list of agents and their bans, so that nodes share those of their ancestors."""


@dataclass(frozen=True, slots=True)
class _Node:
    constraints: Constraints
    routes: list[Route]
    cost: int
    conflicts: Conflicts


def cbs(instance: Instance, limits: Limits) -> Paths | None:
    """A plan with the least sum of costs.

    None if none was found within `limits.seconds` and `limits.megabytes`. CBS can seldom prove that
    there is no plan, so an unsolvable instance usually runs to a limit.
    """
    _compile()
    try:
        return _Search(instance, Workspace(limits)).run()
    except OverBudgetError:
        return None


@functools.cache
def _compile() -> None:
    cells = np.arange(2, dtype=np.int32)
    instance = Instance(np.zeros((1, 2), np.bool_), cells[:1], cells[1:])
    _Search(instance, Workspace(Limits(math.inf))).run()


class _Search:
    def __init__(self, instance: Instance, workspace: Workspace) -> None:
        self._agents, self._workspace = instance.agents, workspace
        self._router = Router(instance, workspace)
        self._timetable = Timetable(instance, workspace)

    def run(self) -> Paths | None:
        newest_first = itertools.count(0, -1)
        frontier = [(0, 0, next(newest_first), self._root())]
        while frontier:
            bound, _, _, node = heapq.heappop(frontier)
            for agent, route in enumerate(node.routes):
                self._timetable.put(agent, route)
            if node.conflicts.total == 0:
                return self._timetable.paths()
            for child in self._successors(node):
                least = max(bound, child.cost + child.conflicts.extra_cost)
                heapq.heappush(frontier, (least, child.conflicts.total, next(newest_first), child))
        return None

    def _root(self) -> _Node:
        routes = []
        for agent in range(self._agents):
            route = self._route(agent, [], 0)
            if route is None:
                raise ValueError(f"agent {agent} cannot reach its goal")
            self._timetable.put(agent, route)
            routes.append(route)
        return self._node(None, routes, sum(route.cost for route in routes))

    def _successors(self, node: _Node) -> list[_Node]:
        """The two children, or a bypass: the same node with fewer conflicts at the same cost."""
        children = []
        for agent, ban in self._split(node):
            constraints, old = (agent, ban, node.constraints), node.routes[agent]
            route = self._route(agent, _bans_of(agent, constraints), old.cost)
            if route is None:
                continue
            routes = node.routes.copy()
            routes[agent] = route
            self._timetable.put(agent, route)
            child = self._node(constraints, routes, node.cost + route.cost - old.cost)
            if child.cost == node.cost and child.conflicts.total < node.conflicts.total:
                # Without the new ban, the agent has all the choices that it had before.
                routes[agent] = Route(route.cells, old.forced)
                self._timetable.put(agent, routes[agent])
                return [self._node(node.constraints, routes, node.cost)]
            self._timetable.put(agent, old)
            children.append(child)
        return children

    def _split(self, node: _Node) -> list[tuple[int, Ban]]:
        """Two bans, each of which ends the chosen conflict. Every plan obeys at least one."""
        _, _, time, one, other = node.conflicts
        before, now = self._timetable.cells[time - 1], self._timetable.cells[time]
        cell = int(now[one])
        if cell != now[other]:
            bans = []
            for agent in (one, other):
                side = self._router.neighbours[before[agent]].tolist().index(now[agent])
                bans.append((agent, (int(now[agent]), 1 << side, time, time)))
            return bans
        for owner, visitor in ((one, other), (other, one)):
            if node.routes[owner].cost <= time:
                # Either the owner of this goal finishes later, or it is there from now on.
                return [
                    (owner, (cell, NO_MOVE, time, time)),
                    (visitor, (cell, ANY_MOVE, time, FOREVER)),
                ]
        return [(agent, (cell, ANY_MOVE, time, time)) for agent in (one, other)]

    def _route(self, agent: int, bans: list[Ban], least: int) -> Route | None:
        route = self._router.route(agent, bans, self._timetable.cells, least)
        if route is not None:
            self._workspace.claim(_ROUTE_BYTES + route.cells.nbytes + route.forced.nbytes)
        return route

    def _node(self, constraints: Constraints, routes: list[Route], cost: int) -> _Node:
        """The timetable must hold `routes`."""
        self._workspace.claim(_NODE_BYTES + 8 * self._agents)
        return _Node(constraints, routes, cost, self._timetable.conflicts())


def _bans_of(agent: int, constraints: Constraints) -> list[Ban]:
    bans = []
    while constraints is not None:
        owner, ban, constraints = constraints
        if owner == agent:
            bans.append(ban)
    return bans
