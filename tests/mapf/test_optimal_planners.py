import _thread
import csv
import functools
import heapq
import itertools
import math
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from gdgym.mapf.grid import UNREACHABLE, distances_to, neighbours_of
from gdgym.mapf.instance import Instance, Limits
from gdgym.mapf.movingai import read_instance
from gdgym.mapf.planners.cbs import cbs
from gdgym.mapf.planners.odrm import odrm
from gdgym.mapf.validate import validate

MOVINGAI = Path(__file__).resolve().parents[3] / "shared" / "data" / "movingai"
AMPLE = Limits(seconds=60)


@pytest.fixture(params=[cbs, odrm])
def planner(request):
    request.param(drawn(["."], [0], [0]), AMPLE)  # Compiles it, outside the tests' clocks.
    return request.param


def drawn(rows, starts, goals):
    walls = np.array([[mark == "#" for mark in row] for row in rows])
    return Instance(walls, np.array(starts, np.int32), np.array(goals, np.int32))


def scattered(rng, shape, density, agents):
    """Every start and goal is in one region."""
    while True:
        walls = rng.random(shape) < density
        anchor = rng.integers(walls.size, size=1, dtype=np.int32)
        region = np.flatnonzero(distances_to(neighbours_of(walls), anchor)[0] < UNREACHABLE)
        if len(region) > agents:
            starts, goals = (rng.permutation(region)[:agents].astype(np.int32) for _ in range(2))
            return Instance(walls, starts, goals)


def hopeless():
    """Two agents must pass in a corridor so long that proving they cannot takes many seconds."""
    return drawn(["." * 8000], [3990, 4010], [4010, 3990])


def huge():
    return scattered(np.random.default_rng(0), (160, 160), 0.2, 1024)


def cost_of(instance, paths):
    assert paths is not None
    assert paths.dtype == np.int32
    verdict = validate(instance, paths)
    assert verdict.solved
    assert len(paths) == verdict.makespan + 1
    return verdict.sum_of_costs


def brute_force(instance):
    """Dijkstra over joint states. An agent pays for each step until it retires on its goal."""
    free = [divmod(int(cell), instance.width) for cell in np.flatnonzero(~instance.walls)]
    reach = {a: [b for b in free if math.dist(a, b) <= 1] for a in free}
    goals = tuple(divmod(int(cell), instance.width) for cell in instance.goals)
    starts = tuple(divmod(int(cell), instance.width) for cell in instance.starts)
    agents = range(instance.agents)
    frontier, closed = [(0, starts, ())], set()
    while frontier:
        cost, cells, retired = heapq.heappop(frontier)
        if cells == goals:
            return cost
        if (cells, retired) in closed:
            continue
        closed.add((cells, retired))
        for a in agents:
            if cells[a] == goals[a] and a not in retired:
                heapq.heappush(frontier, (cost, cells, tuple(sorted((*retired, a)))))
        choices = [[cells[a]] if a in retired else reach[cells[a]] for a in agents]
        for moved in itertools.product(*choices):
            if len(set(moved)) < len(moved) or (moved, retired) in closed:
                continue
            pairs = itertools.combinations(agents, 2)
            if not any(moved[a] == cells[b] and moved[b] == cells[a] for a, b in pairs):
                heapq.heappush(frontier, (cost + len(cells) - len(retired), moved, retired))
    return None


@functools.cache
def tiny_cases():
    rng = np.random.default_rng(1)
    kinds = [((3, 4), 0.3, 2), ((3, 3), 0.2, 3), ((2, 5), 0.2, 3)] * 40 + [((2, 3), 0, 4)] * 10
    instances = [scattered(rng, *kind) for kind in kinds]
    return [(instance, brute_force(instance)) for instance in instances]


@pytest.mark.parametrize(
    ("rows", "starts", "goals", "cost"),
    [
        pytest.param([".."], [0, 1], [0, 1], 0, id="already home"),
        pytest.param(["...."], [0, 1], [2, 3], 2 + 2, id="following"),
        pytest.param(["..", ".."], [0, 1, 3, 2], [1, 3, 2, 0], 4, id="rotation"),
        pytest.param(["..", ".."], [0, 1], [1, 0], 1 + 3, id="no swap"),
        pytest.param(["#.#", "...", "#.#"], [1, 3], [7, 5], 2 + 3, id="crossing"),
        pytest.param(["...", "#.#"], [0, 2], [2, 0], 3 + 4, id="passing at a bay"),
        pytest.param(["......", "####.#"], [0, 4], [5, 4], 5 + 5, id="waiting is charged"),
        # Stepping aside would cost 7 + 6, but only 7 + 2 if waiting on the goal were free.
        pytest.param(
            ["#####.##", "........", "####.#.#", "####...#"],
            [8, 13],
            [15, 13],
            11 + 0,
            id="a detour beats leaving a goal late",
        ),
    ],
)
def test_finds_the_cost_worked_by_hand(planner, rows, starts, goals, cost):
    instance = drawn(rows, starts, goals)
    assert cost_of(instance, planner(instance, AMPLE)) == cost


@pytest.mark.parametrize(
    "instance",
    [
        drawn([".."], [0, 1], [1, 0]),
        drawn(["....."], [0, 2], [4, 2]),
        drawn(["..", ".."], [0, 1, 3], [1, 0, 3]),
    ],
    ids=["swap", "blocked corridor", "order in a ring"],
)
def test_an_unsolvable_instance_has_no_plan(instance):
    assert cbs(instance, Limits(seconds=0.05)) is None
    assert odrm(instance, Limits(seconds=math.inf)) is None


@pytest.mark.parametrize("inflation", [1, 1.1, 1.5, 2, 1e12])
def test_odrm_is_within_its_inflation_of_brute_force(inflation):
    solvable = [least is not None for _, least in tiny_cases()]
    assert 10 < sum(solvable) < len(solvable) - 10
    for instance, least in tiny_cases():
        paths = odrm(instance, AMPLE, inflation)
        if least is None:
            assert paths is None
        else:
            assert least <= cost_of(instance, paths) <= inflation * least


def test_cbs_matches_brute_force():
    # Its tree grows exponentially with the delays, which in the tightest puzzles are long.
    cases = [(case, least) for case, least in tiny_cases() if least is not None and least <= 16]
    assert len(cases) > 80
    for instance, least in cases:
        assert cost_of(instance, cbs(instance, AMPLE)) == least


def test_teams_that_split_into_groups_keep_the_bounds():
    rng = np.random.default_rng(2)
    traded = 0
    for _ in range(60):
        instance = scattered(rng, (7, 7), 0.1, 6)
        least = cost_of(instance, cbs(instance, AMPLE))
        assert cost_of(instance, odrm(instance, AMPLE)) == least
        for inflation in (1.05, 2):
            cost = cost_of(instance, odrm(instance, AMPLE, inflation))
            assert least <= cost <= inflation * least
            traded += cost > least
    assert traded > 0


@pytest.mark.parametrize("inflation", [0.5, math.nan, math.inf])
def test_odrm_refuses_a_meaningless_inflation(inflation):
    with pytest.raises(ValueError, match="at least 1"):
        odrm(drawn(["."], [0], [0]), AMPLE, inflation)


@pytest.mark.parametrize("make", [hopeless, huge])
def test_stops_at_the_time_limit(planner, make):
    instance = make()
    began, worked = time.perf_counter(), time.thread_time()  # Load stretches only the first.
    assert planner(instance, Limits(seconds=0.5)) is None
    assert time.perf_counter() - began >= 0.5 and time.thread_time() - worked < 1


def peak_megabytes(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("make", [hopeless, huge])
def test_stops_at_the_memory_limit(planner, make):
    instance = make()
    limits = Limits(seconds=math.inf, megabytes=2)
    paths, peak = peak_megabytes(lambda: planner(instance, limits))
    assert paths is None
    assert peak <= 2


def test_an_easy_instance_takes_little_memory(planner):
    instance = scattered(np.random.default_rng(3), (20, 20), 0.1, 8)
    paths, peak = peak_megabytes(lambda: planner(instance, AMPLE))
    assert paths is not None
    assert peak < 1


def test_an_interrupt_gets_through(planner):
    timer = threading.Timer(0.2, _thread.interrupt_main)
    worked = time.thread_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            planner(hopeless(), Limits(seconds=5))
    finally:
        timer.cancel()
    assert time.thread_time() - worked < 1


@pytest.mark.skipif(not MOVINGAI.is_dir(), reason=f"The MovingAI data is not in {MOVINGAI}.")
def test_matches_published_optimal_costs(planner):
    agents = {"empty-8-8": (8, 12), "empty-16-16": (14,), "den312d": (6,), "maze-32-32-2": (5,)}
    with (MOVINGAI / "optimal_costs.csv").open(newline="", encoding="utf-8") as file:
        rows = [r for r in csv.DictReader(file) if int(r["agents"]) in agents.get(r["map"], ())]
    assert len(rows) > 20
    for row in rows:
        instance = read_instance(
            MOVINGAI / "maps" / f"{row['map']}.map",
            MOVINGAI / "scen" / row["scen"],
            int(row["agents"]),
        )
        assert cost_of(instance, planner(instance, AMPLE)) == int(row["optimal_soc"]), row
