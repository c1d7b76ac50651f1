"""ORCA on a grid: agents avoid their neighbours by choosing velocities, with no joint plan.

From van den Berg et al., "Reciprocal n-Body Collision Avoidance", 2011. Each agent is a disc on
its cell, and prefers to follow a shortest path. Its speed is held to |x| + |y| <= 1, so that its
velocity is a mixture of the five grid moves, and it draws one move from that mixture. A move that
would still collide becomes a wait.

Points and velocities are complex numbers.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gdgym.mapf.grid import NO_CELL, Distances, Neighbours
from gdgym.mapf.instance import Cells, Instance, Limits, Paths
from gdgym.mapf.planners.stepwise import play
from gdgym.mapf.planners.swap import NOBODY

RADIUS = 0.45
HORIZON = 2.0
"""The steps for which a velocity must be free of collisions."""
SIGHT = 3
"""Cells in each direction."""
NOISE = 0.3
"""Added sideways to the preferred velocity, as two that meet head on would both just stop."""

SIDES = (-1j, 1 + 0j, 1j, -1 + 0j)
"""North, east, south and west, as in Neighbours."""
MAX_PLANES = 8 + (2 * SIGHT + 1) ** 2
TINY = 1e-9

Vectors = NDArray[np.complex128]


def orca(instance: Instance, limits: Limits, seed: int = 0) -> Paths:
    """The paths that it got, whether or not they end on the goals."""
    return play(_steps, instance, limits, seed)


def _steps(
    instance: Instance, neighbours: Neighbours, distances: Distances, random: np.random.Generator
) -> Iterator[Cells]:
    cells, velocities = instance.starts, np.zeros(instance.agents, np.complex128)
    standing = np.full(instance.walls.shape, NOBODY, np.int32)
    while True:
        standing.flat[cells] = np.arange(instance.agents)
        preferred = _preferred(neighbours, distances, cells, random)
        velocities = _avoid(neighbours, standing, cells, velocities, preferred)
        targets = _draw_moves(neighbours, cells, velocities, random)
        _cancel_collisions(standing.ravel(), cells, targets)
        standing.flat[cells] = NOBODY
        cells = targets
        yield cells


def _preferred(
    neighbours: Neighbours, distances: Distances, cells: Cells, random: np.random.Generator
) -> Vectors:
    agents, near = np.arange(len(cells))[:, None], neighbours[cells]
    nearer = (near != NO_CELL) & (distances[agents, near] < distances[agents, cells[:, None]])
    side = (nearer + random.random(near.shape)).argmax(1)
    heading = np.where(nearer.any(1), np.array(SIDES)[side], 0)
    return heading * (1 + 1j * random.uniform(-NOISE, NOISE, len(cells)))


@njit(cache=True, nogil=True)
def _avoid(
    neighbours: Neighbours,
    standing: NDArray[np.int32],
    cells: Cells,
    velocities: Vectors,
    preferred: Vectors,
) -> Vectors:
    """Each agent's new velocity. A half-plane allows v if dot(normal, v) >= bound."""
    height, width = standing.shape
    chosen = np.empty(len(cells), np.complex128)
    normals, bounds = np.empty(MAX_PLANES, np.complex128), np.empty(MAX_PLANES)
    for agent in range(len(cells)):
        count = 0
        for side in range(4):
            normals[count], bounds[count] = SIDES[side] * (1 + 1j), -1.0
            count += 1
            if neighbours[cells[agent], side] == NO_CELL:
                normals[count], bounds[count] = -SIDES[side], 0.0
                count += 1
        firm = count
        y, x = divmod(cells[agent], width)
        for row in range(max(y - SIGHT, 0), min(y + SIGHT + 1, height)):
            for column in range(max(x - SIGHT, 0), min(x + SIGHT + 1, width)):
                other = standing[row, column]
                if other >= 0 and other != agent:
                    offset = complex(column - x, row - y)
                    normal, change = escape(offset, velocities[agent] - velocities[other])
                    normals[count] = normal
                    bounds[count] = _dot(normal, velocities[agent]) + change / 2
                    count += 1
        # In a crush, all the neighbours' half-planes give way equally until a velocity is left.
        while True:
            found, chosen[agent] = nearest_allowed(
                normals[:count], bounds[:count], preferred[agent]
            )
            if found:
                break
            for plane in range(firm, count):
                bounds[plane] -= 0.02
    return chosen


@njit(cache=True, nogil=True)
def escape(offset: complex, velocity: complex) -> tuple[complex, float]:
    """The shortest way out of the velocity obstacle of a disc at `offset`.

    `velocity` is relative to that disc. Gives the outward normal of the nearest boundary, and how
    far along it the boundary is: negative for a velocity that is safe already.
    """
    reach = 2 * RADIUS
    from_centre = velocity - offset / HORIZON
    if -_dot(from_centre, offset) > reach * abs(from_centre):  # Nearest to the cone's round end.
        return from_centre / abs(from_centre), reach / HORIZON - abs(from_centre)
    turn = 1.0 if _dot(offset * 1j, velocity) > 0 else -1.0
    square = _dot(offset, offset)
    leg = offset * complex(np.sqrt(square - reach * reach), turn * reach) / square
    normal = leg * 1j * turn
    return normal, -_dot(normal, velocity)


@njit(cache=True, nogil=True)
def nearest_allowed(
    normals: Vectors, bounds: NDArray[np.float64], wanted: complex
) -> tuple[bool, complex]:
    """Whether any point lies in all the half-planes, and the one nearest to `wanted`."""
    best = wanted
    for plane in range(len(normals)):
        normal = normals[plane]
        if _dot(normal, best) >= bounds[plane] - TINY:
            continue
        # The answer so far is cut off, so the new one lies on this edge.
        size = abs(normal)
        origin, along = normal * (bounds[plane] / (size * size)), normal * 1j / size
        low, high = -np.inf, np.inf
        for earlier in range(plane):
            slope = _dot(normals[earlier], along)
            lack = bounds[earlier] - _dot(normals[earlier], origin)
            if slope > TINY:
                low = max(low, lack / slope)
            elif slope < -TINY:
                high = min(high, lack / slope)
            elif lack > TINY:
                return False, best
        if low > high + TINY:
            return False, best
        best = origin + along * min(max(_dot(along, wanted), low), high)
    return True, best


@njit(cache=True, nogil=True)
def _dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


def _draw_moves(
    neighbours: Neighbours, cells: Cells, velocities: Vectors, random: np.random.Generator
) -> Cells:
    """The mean of each agent's move is its velocity."""
    chances = np.maximum((velocities[:, None] / np.array(SIDES)).real, 0)
    side = (chances.cumsum(1) <= random.random((len(cells), 1))).sum(1)
    targets = np.column_stack([neighbours[cells], cells])[np.arange(len(cells)), side]
    return np.where(targets == NO_CELL, cells, targets)


def _cancel_collisions(standing: NDArray[np.int32], cells: Cells, targets: Cells) -> None:
    """Those that would swap wait. A contested cell goes to whoever stays on it, or the first."""
    others = standing[targets]
    waiting = (others != NOBODY) & (targets[others] == cells)
    first = np.zeros(len(cells), np.bool_)
    first[np.unique(targets, return_index=True)[1]] = True
    waiting |= ~first
    while (behind := (others != NOBODY) & waiting[others] & ~waiting).any():
        waiting |= behind
    targets[waiting] = cells[waiting]
