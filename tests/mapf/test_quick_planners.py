"""PIBT, LaCAM and ORCA."""

import itertools
import time
import tracemalloc

import numpy as np
import pytest
from drawings import draw

from gdgym.mapf.generate import random_instance
from gdgym.mapf.grid import distances_to, neighbours_of
from gdgym.mapf.instance import Limits
from gdgym.mapf.planners.lacam import lacam
from gdgym.mapf.planners.orca import HORIZON, RADIUS, escape, nearest_allowed, orca
from gdgym.mapf.planners.pibt import next_cells, next_order, pibt
from gdgym.mapf.validate import validate

PLANNERS = pytest.mark.parametrize("planner", [pibt, lacam, orca])
# Two can never pass in the corridor, and the others make the search too large to finish.
HOPELESS = draw(
    "........ ######## ........ ........ ........",
    [0, 7, *range(16, 28)],
    [7, 0, *range(28, 40)],
)


def step(instance, order):
    neighbours = neighbours_of(instance.walls)
    distances = distances_to(neighbours, instance.goals)
    order, random = np.array(order, np.int32), np.random.default_rng(0)
    return next_cells(neighbours, distances, instance.starts, order, random).tolist()


def test_priority_decides_who_takes_a_crossing():
    crossing = draw("#.# ... #.#", [1, 3], [7, 5])
    assert step(crossing, [0, 1]) == [4, 3]
    assert step(crossing, [1, 0]) == [1, 4]


def test_an_agent_is_pushed_off_its_goal():
    assert step(draw("... #.#", [0, 1], [2, 1]), [0, 1]) in ([1, 4], [1, 2])


def test_a_chain_of_pushes_may_be_thousands_long():
    queue = draw("." * 3001, range(3000), range(1, 3001))
    assert step(queue, range(3000)) == list(range(1, 3001))


def test_agents_on_their_goals_go_to_the_back():
    order, ranks, cells, goals = np.array(
        [[3, 1, 2, 0], [0, 1, 2, 3], [5, 6, 7, 8], [9, 6, 4, 8]], np.int32
    )
    assert next_order(order, ranks, cells, goals).tolist() == [2, 0, 1, 3]


def test_two_in_a_dead_end_back_out_to_swap():
    instance = draw(".#### ..... .####", [8, 9], [9, 8])
    assert step(instance, [0, 1]) == [7, 8]
    for seed in range(5):
        assert validate(instance, pibt(instance, Limits(steps=20), seed)).solved


@PLANNERS
def test_plans_in_crowds_are_valid_and_repeat(planner):
    random = np.random.default_rng(0)
    for density, agents in [(0.0, 90), (0.1, 32), (0.2, 16), (0.3, 8)]:
        instance = random_instance(10, density, agents, random)
        paths = planner(instance, Limits(steps=60), 1)
        validate(instance, paths)
        assert np.array_equal(paths, planner(instance, Limits(steps=60), 1))
        assert not np.array_equal(paths, planner(instance, Limits(steps=60), 2))


@PLANNERS
def test_an_open_room_is_solved(planner):
    instance = random_instance(20, 0.0, 24, np.random.default_rng(0))
    assert validate(instance, planner(instance, Limits(steps=100))).solved


@PLANNERS
def test_agents_that_start_on_their_goals_need_no_step(planner):
    assert planner(draw("...", [0, 2], [0, 2]), Limits()).tolist() == [[0, 2]]


def has_plan(instance):
    """By trying every joint move."""
    near = neighbours_of(instance.walls).tolist()
    seen = {tuple(instance.starts.tolist())}
    waiting = list(seen)
    for cells in waiting:
        for after in itertools.product(*([c, *(n for n in near[c] if n >= 0)] for c in cells)):
            moves = {(a, b) for a, b in zip(cells, after, strict=True) if a != b}
            swaps = any((b, a) in moves for a, b in moves)
            if after not in seen and len(set(after)) == len(after) and not swaps:
                seen.add(after)
                waiting.append(after)
    return tuple(instance.goals.tolist()) in seen


def test_lacam_finds_a_plan_exactly_when_there_is_one():
    random = np.random.default_rng(0)
    instances = [random_instance(3, 0.3, 3, random) for _ in range(40)]
    beyond_pibt = (
        draw(".#. ... #.#", [2, 0, 7], [7, 2, 0]),
        draw("... .#. ...", [5, 7, 6], [7, 6, 8]),
    )
    found = []
    for instance in (*instances, *beyond_pibt):
        # With no limit of time, only a search that has tried everything can give up.
        paths = lacam(instance, Limits(seconds=np.inf))
        found.append(paths is not None and validate(instance, paths).solved)
        assert found[-1] == has_plan(instance)
    assert not all(found) and all(found[-2:])


@pytest.mark.parametrize("planner", [pibt, orca])
def test_the_paths_so_far_come_back_at_the_step_limit(planner):
    paths = planner(HOPELESS, Limits(steps=7))
    assert len(paths) == 8 and not validate(HOPELESS, paths).solved


@PLANNERS
@pytest.mark.parametrize("large", [False, True])
def test_time_runs_out(planner, large):
    instance = random_instance(400, 0.2, 2000, np.random.default_rng(0)) if large else HOPELESS
    planner(HOPELESS, Limits(seconds=0))
    started, worked = time.perf_counter(), time.thread_time()  # Load stretches only the first.
    planner(instance, Limits(seconds=0.1, steps=10**9))
    assert time.perf_counter() - started >= 0.1 and time.thread_time() - worked < 1


@PLANNERS
@pytest.mark.parametrize("large", [False, True])
def test_memory_runs_out(planner, large):
    instance = random_instance(100, 0.2, 200, np.random.default_rng(0)) if large else HOPELESS
    planner(HOPELESS, Limits(seconds=0))
    tracemalloc.start()
    try:
        planner(instance, Limits(seconds=60, megabytes=1, steps=10**9))
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_orca_lets_discs_close_their_gap_only_by_the_horizon():
    normal, change = escape(3 + 0j, 0j)
    assert (normal, change) == pytest.approx((-1, -(3 - 2 * RADIUS) / HORIZON))


@pytest.mark.parametrize("side", [1, -1])
def test_orca_steers_fast_discs_round_the_nearer_side(side):
    # At this distance the cone's sides are 30 degrees from its axis.
    velocity = complex(4, side)
    normal, change = escape(complex(4 * RADIUS), velocity)
    assert np.angle(velocity + change * normal, deg=True) == pytest.approx(30 * side)
    assert np.angle(normal, deg=True) == pytest.approx(120 * side)


def test_the_nearest_allowed_velocity():
    normals = np.array([1, 1j, -1 - 1j])  # x >= 1, y >= 2, and x + y at most the third bound.
    assert nearest_allowed(normals, np.array([1.0, 2, -5]), 0j) == (True, 1 + 2j)
    assert nearest_allowed(normals, np.array([1.0, 2, -5]), 3 + 4j)[1] == pytest.approx(2 + 3j)
    assert not nearest_allowed(normals, np.array([1.0, 2, -2]), 0j)[0]
