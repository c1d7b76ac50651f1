"""The guided policy's hints, shield and rewards, and the mazes that it trains on."""

import numpy as np
import pytest
from drawings import draw
from steering import Driver

from gdgym.mapf import scene
from gdgym.mapf.generate import random_instance
from gdgym.mapf.regions import regions_of
from gdgym.mapf.validate import validate

OPEN, NEARNESS, SETTLED, UP, RIGHT, DOWN, LEFT, FIRST, ARRIVING = range(9)
STAY, AHEAD, TO_RIGHT, BACK, TO_LEFT = range(5)
# The unit's own cell, then the others as (right, ahead), from the rearmost row.
CELLS = [(0, 0)] + [(x, y) for y in range(-4, 5) for x in range(-4, 5) if 0 < abs(x) + abs(y) <= 4]


@pytest.fixture
def no_engine_is_left_running():
    """These tests share an engine."""


@pytest.fixture(scope="module")
def driver(godot):
    driver = Driver(godot, policy="guided")
    with driver.engine:
        yield driver


def step(driver, choices):
    """Returns where everyone then stands."""
    driver.engine.act([np.broadcast_to(np.float32(choices), (driver.block.deciding, 2))])
    return scene.read_cells(driver.engine.messages())


def play(driver, instance, choose, steps):
    driver.begin(instance, max_steps=10_000)
    paths = [instance.starts]
    while len(paths) <= steps and (paths[-1] != instance.goals).any():
        paths.append(step(driver, choose(driver.block)))
    return validate(instance, np.stack(paths))


def test_hints_are_turned_to_the_units_way(driver):
    """0 heads east, with a wall to its left. 1 is at home ahead, and 2 heads west on its right."""
    driver.begin(draw(".#.... ...... ......", [7, 9, 14], [11, 9, 12]))
    hints = dict(zip(CELLS, driver.seen("hints")[0].astype(int), strict=True))
    assert [hints[cell][OPEN] for cell in [(-1, 0), (1, 0), (0, -1), (0, -2)]] == [0, 255, 255, 0]
    nearness = [hints[cell][NEARNESS] - hints[0, 0][NEARNESS] for cell in [(0, 1), (0, 4), (1, 0)]]
    assert nearness == [31, 4 * 31, -31]
    assert hints[0, 0][SETTLED:FIRST].tolist() == [0, 255, 0, 0, 0]
    assert hints[0, 2][SETTLED:].tolist() == [255, 0, 0, 0, 0, 0, 0]
    assert hints[1, 1][SETTLED:].tolist() == [0, 0, 0, 255, 0, 0, 255 - 2 * 15]
    assert driver.block.masks[0].tolist() == [1, 1, 1, 1, 0] * 2


def test_a_unit_pays_for_its_delay_and_for_pushing_another_off_its_goal(driver):
    driver.begin(draw("..... .....", [0, 2], [4, 2]), blame=1, unsettling=5)
    step(driver, [STAY, STAY])
    assert driver.rewards == [-1]
    step(driver, [AHEAD, AHEAD])
    assert driver.rewards == [0, 0]
    assert step(driver, [[AHEAD, AHEAD], [BACK, BACK]]).tolist() == [2, 7]
    assert driver.rewards == [-2 - 5, -2]


def test_a_policy_that_only_waits_runs_out_of_allowance(driver):
    driver.begin(draw(".... ....", [0, 4], [3, 4]))
    cells = [step(driver, [STAY, STAY])[0] for _ in range(18)]
    assert cells[:10] == [0] * 10 and cells[-1] > 0


def test_two_units_trade_places_in_a_corridor_with_one_bay(driver):
    instance = draw("........ #.######", [4, 7], [7, 4])
    assert play(driver, instance, lambda _: [AHEAD, AHEAD], 60).solved


@pytest.mark.parametrize("seed", range(6))
def test_no_policy_can_cause_a_collision_or_keep_a_crowd_from_arriving(driver, seed):
    random = np.random.default_rng(seed)
    instance = random_instance(12, 0.1, 30, random)
    stubborn = random.integers(0, 5, 2)

    def choose(block):
        return stubborn if seed % 2 else random.integers(0, 5, (block.deciding, 2))

    assert play(driver, instance, choose, 600).solved


def test_a_maze_is_all_one_region(godot):
    driver = Driver(godot, walls="maze", density=0.35, agents=1)
    with driver.engine:
        for seed in range(20):
            walls = driver.begin(seed=seed, size=12 + seed).world.walls
            assert len(np.unique(regions_of(walls)[~walls])) == 1
            assert 0.2 < walls.mean() < 0.45
