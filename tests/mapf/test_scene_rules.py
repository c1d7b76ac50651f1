"""The mapf scene against PRIMAL's rules. Places are (x, y), and y grows southwards."""

from collections import Counter

import numpy as np
import pytest
from drawings import draw
from steering import Driver

from gdgym.mapf import scene
from gdgym.mapf.instance import Instance
from gdgym.mapf.validate import validate

WALLS, OTHERS, OWN_GOAL, THEIR_GOALS = range(4)


@pytest.fixture
def no_engine_is_left_running():
    """These tests share their engines."""


@pytest.fixture(scope="module")
def plain(godot):
    driver = Driver(godot, turn=False)
    with driver.engine:
        yield driver


@pytest.fixture(scope="module")
def turned(godot):
    driver = Driver(godot)
    with driver.engine:
        yield driver


def field(side, *agents, walls=()):
    """A square map. Each agent is (start, goal)."""
    grid = np.zeros((side, side), bool)
    for x, y in walls:
        grid[y, x] = True
    starts, goals = (np.array(agents) @ [1, side]).T.astype(np.int32)
    return Instance(grid, starts, goals)


def marks(picture):
    """What is not zero, by offset from the agent."""
    picture = np.squeeze(picture)
    centre = len(picture) // 2
    return {(x - centre, y - centre): picture[y, x] for y, x in np.argwhere(picture).tolist()}


def channel(driver, index, agent=0, name="window"):
    found = marks(driver.seen(name, agent)[index])
    assert set(found.values()) <= {255}
    return set(found)


def distances(walls, start):
    """By breadth-first search, to each place that can be reached."""
    found, queue = {start: 0}, [start]
    for x, y in queue:
        for near in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            inside = 0 <= near[0] < walls.shape[1] and 0 <= near[1] < walls.shape[0]
            if inside and not walls[near[::-1]] and near not in found:
                found[near] = found[x, y] + 1
                queue.append(near)
    return found


def places(cells, width):
    return [(int(cell) % width, int(cell) // width) for cell in cells]


def test_the_window_reaches_five_back_and_four_on(plain):
    inside, outside = [(5, 5), (14, 14), (11, 10), (13, 10)], [(4, 10), (15, 10), (10, 4), (10, 15)]
    expected = {(-5, -5), (4, 4), (1, 0), (3, 0)}
    me = (10, 10), (0, 0)
    assert channel(plain.begin(field(20, me, walls=inside + outside)), WALLS) == expected
    assert channel(plain, OTHERS) == set()
    plain.begin(field(20, me, *((place, place) for place in inside + outside)))
    assert (channel(plain, OTHERS), channel(plain, WALLS)) == (expected, set())


def test_what_is_off_the_map_is_wall(plain):
    expected = np.full((10, 10), 255)
    expected[5:7, 4:7] = 0
    assert (plain.begin(draw("... ...", [1], [5])).seen("window")[WALLS] == expected).all()


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ((5, 14), {(-5, 4)}),
        ((14, 5), {(4, -5)}),
        ((10, 10), {(0, 0)}),
        ((15, 10), set()),
        ((10, 15), set()),
        ((4, 10), set()),
        ((10, 4), set()),
    ],
)
def test_the_own_goal_shows_only_inside_the_window(plain, goal, expected):
    plain.begin(field(20, ((10, 10), goal)))
    assert (channel(plain, OWN_GOAL), channel(plain, THEIR_GOALS)) == (expected, set())


def test_the_goals_of_visible_agents_are_clamped_into_the_window(plain):
    visible = ((9, 9), (12, 7)), ((11, 10), (19, 11)), ((5, 14), (0, 0)), ((14, 5), (8, 19))
    plain.begin(field(20, ((10, 10), (19, 19)), *visible, ((15, 10), (10, 11))))
    assert channel(plain, THEIR_GOALS) == {(2, -3), (4, 1), (-5, -5), (-2, 4)}


def test_the_window_follows_the_moves(plain):
    plain.begin(field(20, ((10, 10), (12, 12)), ((8, 10), (8, 7)), walls=[(11, 9)])).step("EN")
    assert [channel(plain, i) for i in range(4)] == [{(0, -1)}, {(-3, -1)}, {(1, 2)}, {(-3, -3)}]


def test_the_goal_vector_is_a_direction_and_a_capped_distance(plain):
    plain.begin(field(90, ((5, 5), (8, 1)), ((60, 0), (0, 80)), ((7, 7), (7, 7))))
    expected = [0.6, -0.8, 5], [-0.6, 0.8, 75], [0, 0, 0]
    for agent, vector in enumerate(expected):
        assert plain.seen("goal", agent) == pytest.approx(vector)


@pytest.mark.parametrize("quarters", range(4))
def test_a_turned_world_looks_the_same_and_is_played_the_same(turned, quarters):
    def at(x, y):
        for _ in range(quarters):
            x, y = -y, x
        return 10 + x, 10 + y

    walls = [at(-5, 4), at(5, 0), at(1, 1)]
    turned.begin(field(21, (at(0, 0), at(-3, -4)), (at(2, -5), at(9, 1)), walls=walls))
    views = [channel(turned, i, name="turned_window") for i in range(4)]
    assert views == [{(-5, 4), (1, 1)}, {(2, -5)}, {(-3, -4)}, {(4, 1)}]
    assert turned.seen("goal") == pytest.approx([-0.6, -0.8, 5])
    assert scene.States.of(turned.block).turns[turned.block.ended] == quarters
    for move, place in zip("WNES", [(-1, 0), (-1, -1), (0, -1), (0, 0)], strict=True):
        assert places(turned.step(move + ".").cells, 21)[0] == at(*place)
    assert turned.step("E.").block.masks[0].tolist() == [1, 1, 1, 0, 1]
    assert set(marks(turned.seen("trail"))) == {(-1, 0), (-2, 0), (-2, -1), (-1, -1)}
    assert set(marks(turned.seen("echo"))) == {(-1, 0)}
    assert turned.seen("past")[:6].tolist() == [-1, 0, -1, -1, -2, -1]


@pytest.mark.parametrize("goal", [(5, 2), (8, 5), (5, 8), (2, 5)])
def test_a_goal_in_line_is_straight_ahead(turned, goal):
    assert turned.begin(field(11, ((5, 5), goal))).seen("goal").tolist() == [0, -1, 3]
    assert turned.walk("N", "N", "N").block.terminated.tolist() == [True]


def test_the_trail_counts_an_agents_own_visits(plain):
    plain.begin(field(20, ((10, 10), (0, 0)), ((10, 12), (19, 19))))
    assert marks(plain.seen("trail")) == {}
    plain.walk("EE", "WE", "EE", "..", "NE")
    # A visit takes a cell 30% of the way to 255, and a second one 70% of that.
    assert marks(plain.seen("trail")) == pytest.approx({(-1, 1): 114, (0, 1): 114}, abs=1.5)
    once = {(x, 0): 76.5 for x in range(-4, 0)}
    assert marks(plain.seen("trail", 1)) == pytest.approx(once, abs=1)


def test_the_freshest_ways_are_the_open_ones_least_visited(plain, turned):
    world = field(9, ((3, 4), (8, 4)), walls=[(4, 3)])
    assert plain.begin(world).seen("freshest").tolist() == [1, 1, 1, 1]
    assert plain.step("E").seen("freshest").tolist() == [0, 1, 1, 0]
    # The cell to the south has now been left twice, and the other two once.
    assert plain.walk(*"EWSNSN").seen("freshest").tolist() == [0, 1, 0, 1]
    assert turned.begin(world).step("N").seen("freshest").tolist() == [1, 1, 0, 0]


def test_a_revisit_costs_until_the_goal_has_been_found(plain):
    plain.begin(field(9, ((0, 0), (2, 0)), ((0, 8), (8, 8))), revisit_reward=-1)
    rewards = [plain.step(move + ".").rewards[0] for move in "EWEEW"]
    assert rewards == pytest.approx([-0.3, -0.6, -0.6, -0.3, -0.3], abs=0.005)


def test_the_echo_is_where_everyone_stood_a_step_ago(plain):
    others = ((14, 10), (0, 1)), ((9, 8), (0, 2)), ((7, 10), (0, 3))
    plain.begin(field(20, ((10, 10), (0, 0)), *others)).step("ESNE")
    assert set(marks(plain.seen("echo"))) == {(-1, 0), (3, 0), (-2, -2)}


def test_the_past_holds_earlier_places_setbacks_and_waits(plain):
    plain.begin(draw("..........", [3, 1], [9, 0])).walk("E.", "E.", "W.", "W.", "W.", "W.")
    # It was at 3, 4, 5, 4, 3, 2 and, having bumped into the other, 2 again.
    *earlier, (setback, bumped), (since_best, since_move) = plain.seen("past").reshape(-1, 2)
    assert np.array(earlier).tolist() == [[0, 0], [1, 0], [2, 0], [1, 0], [1, 0], [1, 0]]
    assert (setback, bumped, since_best, since_move) == (3, 1, 4, 4 * 1)
    assert plain.walk(*[".."] * 62).seen("past")[-6:].tolist() == [0, 0, 3, 0, 64, 64]


def test_nothing_that_stayed_out_of_sight_is_observed(turned):
    def observed(walls, stranger, its_moves):
        turned.begin(field(30, ((10, 10), (25, 3)), ((12, 12), (0, 0)), stranger, walls=walls))
        rows = []
        for mine, its in zip("NESWNS", its_moves, strict=True):
            turned.step(f"{mine}.{its}")
            rows.append(np.concatenate([o[0] for o in turned.block.deciding_observations]))
        return np.array(rows)

    usual = observed([], ((20, 20), (29, 29)), "......")
    assert (observed([(17, 9), (24, 3)], ((10, 17), (9, 9)), "EWEWEW") == usual).all()
    assert (observed([], ((10, 13), (9, 9)), "EWEWEW") != usual).any()


@pytest.mark.parametrize(
    ("params", "allowed"),
    [
        ({}, [1, 0, 1, 1, 1]),
        ({"strict_masks": True}, [1, 0, 0, 1, 0]),
        ({"strict_masks": True, "moves": "simultaneous"}, [1, 0, 1, 1, 1]),
    ],
)
def test_masks_forbid_walls_and_if_strict_agents_and_the_way_back(plain, params, allowed):
    plain.begin(draw(".#. ... ...", [3, 5], [8, 6]), **params).step("E.")
    assert plain.block.masks[0].tolist() == allowed
    assert plain.block.masks[1, 2] == 0  # The edge of the map.


def test_in_turn_following_succeeds_half_the_time(plain):
    train = draw("....", [0, 1], [2, 3])
    plain.begin()
    ends = Counter(tuple(plain.play(train).step("EE").cells) for _ in range(200))
    assert set(ends) == {(0, 2), (1, 2)}
    assert 75 < ends[1, 2] < 125


def test_in_turn_either_may_win_a_contested_cell(plain):
    contest = draw("...", [0, 2], [2, 0])
    plain.begin()
    assert {tuple(plain.play(contest).step("EW").cells) for _ in range(20)} == {(1, 2), (0, 1)}


@pytest.mark.parametrize(
    ("mode", "rows", "starts", "moves", "ends"),
    [
        pytest.param("sequential", "...", [0, 1], "EW", [0, 1], id="no swap in turn"),
        pytest.param("sequential", ".. ..", [0, 1, 3, 2], "ESWN", [0, 1, 3, 2], id="no rotation"),
        pytest.param("sequential", ".#.", [0, 2], "EE", [0, 2], id="walls in turn"),
        pytest.param("simultaneous", ".#.", [0, 2], "EE", [0, 2], id="walls"),
        pytest.param("simultaneous", "....", [1, 0, 2], "EEE", [2, 1, 3], id="following"),
        pytest.param("simultaneous", ".. ..", [0, 1, 3, 2], "ESWN", [1, 3, 2, 0], id="rotation"),
        pytest.param("simultaneous", "...", [0, 1], "EW", [0, 1], id="no swap"),
        pytest.param("simultaneous", "...", [0, 1], "E.", [0, 1], id="one that stays"),
        pytest.param("simultaneous", "... ...", [0, 2, 4], "EWN", [0, 2, 4], id="contested"),
        pytest.param(
            "simultaneous", ".......", [0, 2, 1, 4, 5], "EEEWE", [0, 2, 1, 4, 6], id="cascade"
        ),
        pytest.param(
            "simultaneous", "... ...", [0, 1, 4, 3, 2], "ESWNW", [0, 1, 4, 3, 2], id="broken ring"
        ),
    ],
)
def test_moves(plain, mode, rows, starts, moves, ends):
    plain.begin(draw(rows, starts, np.roll(starts, 1)), moves=mode).step(moves)
    assert plain.cells == ends
    for move, start, end, reward in zip(moves, starts, ends, plain.rewards, strict=True):
        assert (reward == -2) == (move != "." and start == end)


def test_a_demonstration_moves_all_at_once(plain):
    plain.begin(draw(".. ..", [0, 1, 3, 2], [3, 2, 0, 1]))
    plain.engine.send(scene.demonstrate(int(scene.States.of(plain.block).worlds[-1])))
    assert plain.step("ESWN").cells == [1, 3, 2, 0]


@pytest.mark.parametrize("mode", ["sequential", "simultaneous"])
def test_random_play_is_valid(turned, mode):
    world = turned.begin(size=8, agents=30, max_steps=150, moves=mode).world
    random = np.random.default_rng(0)
    paths = [turned.cells] + [turned.step(random.integers(5, size=30)).cells for _ in range(150)]
    validate(world, np.array(paths), sequential=mode == "sequential")
    assert np.count_nonzero(np.diff(paths, axis=0)) > 500
    assert turned.block.terminated.tolist() == [False] * 30


def test_the_table_of_rewards(plain):
    plain.begin(draw("..... .....", [0, 2, 3, 4, 5], [9, 7, 8, 4, 6]))
    assert plain.step("EE..E").rewards == [-0.3, -2, -0.5, 0, -0.3]
    assert plain.step("....W").rewards == [-0.5, -0.5, -0.5, 0, -0.3]


def test_the_episode_ends_with_a_prize_once_all_are_on_their_goals(plain):
    plain.begin(draw(".....", [0, 4], [1, 3]))
    assert plain.walk("E.", "WW").block.ended == 0
    assert plain.step("E.").rewards == [19.7, 20]
    assert plain.block.terminated.tolist() == [True, True]


def loop(depth, door="."):
    """A corridor along the top, and a way round its middle that is 2 * depth steps longer."""
    return " ".join(["...", f".{door}.", *[".#."] * (depth - 2), "..."])


@pytest.mark.parametrize(
    ("rows", "starts", "goals", "reward"),
    [
        pytest.param("...", [1, 0], [1, 2], -2, id="path gone"),
        pytest.param("....", [2, 0], [2, 1], 0, id="not on the path"),
        pytest.param("....", [1, 0], [3, 2], -0.5, id="not on its goal"),
        pytest.param(loop(5, "#"), [1, 0], [1, 2], 0, id="10 longer"),
        pytest.param(loop(6, "#"), [1, 0], [1, 2], -2, id="12 longer"),
        pytest.param(loop(6), [1, 0], [1, 2], 0, id="a short way round"),
        pytest.param(loop(6), [1, 0, 4], [1, 2, 4], -2, id="another stands in it"),
        pytest.param(".....", [1, 0, 3], [1, 4, 3], 0, id="gone anyway"),
        pytest.param("........", [1, 0, 6], [1, 7, 6], -2, id="the unseen are no walls"),
        pytest.param("........", [5, 0], [5, 7], -2, id="at the edge of sight"),
        pytest.param("........", [2, 7], [2, 0], 0, id="out of sight"),
        pytest.param("#.# ... #.#", [4, 1, 3], [4, 7, 5], -2, id="once for two"),
    ],
)
def test_blocking(plain, rows, starts, goals, reward):
    assert plain.begin(draw(rows, starts, goals)).step().rewards[0] == reward
    assert plain.block.labels["blocking"][0, 0] == (reward == -2)


def test_blocking_can_be_switched_off(plain):
    assert plain.begin(draw("...", [1, 0], [1, 2]), blocking=False).step().rewards == [0, -0.5]


def is_blocking(walls, at, goals, agent):
    x, y = at[agent]
    seen = [i for i, (a, b) in enumerate(at) if -5 <= a - x <= 4 and -5 <= b - y <= 4]
    for other in seen if at[agent] == goals[agent] else []:
        solid = walls.copy()
        for third in set(seen) - {agent, other}:
            solid[at[third][::-1]] = True
        direct = distances(solid, at[other]).get(goals[other], np.inf)
        solid[y, x] = True
        if distances(solid, at[other]).get(goals[other], np.inf) > direct + 10:
            return True
    return False


def test_blocking_agrees_with_its_definition_in_crowds(plain):
    random, blockers = np.random.default_rng(0), 0
    for seed in range(25):
        world = plain.begin(seed=seed, size=13, density=0.25, agents=18).world
        starts = np.concatenate(
            [world.goals[:10], np.setdiff1d(world.starts, world.goals[:10], True)[:8]]
        )
        plain.play(Instance(world.walls, starts, world.goals))
        for _ in range(3):
            plain.step(np.r_[np.zeros(10), random.integers(5, size=8)])
            at, goals = places(plain.cells, 13), places(world.goals, 13)
            expected = [is_blocking(world.walls, at, goals, agent) for agent in range(18)]
            assert plain.block.labels["blocking"][:, 0].astype(bool).tolist() == expected
            blockers += sum(expected)
    assert blockers > 40


def worlds(driver, count, **params):
    driver.begin(max_steps=1, **params)
    return [driver.step().world for _ in range(count)]


@pytest.mark.parametrize("agents", [12, 1000])
def test_starts_and_goals_are_distinct_and_connected(plain, agents):
    for world in worlds(plain, 15, size=9, density=0.45, agents=agents):
        expected = min(agents, np.count_nonzero(~world.walls))
        assert len(set(world.starts)) == len(set(world.goals)) == world.agents == expected
        assert not world.walls.flat[world.starts].any()
        for start, goal in zip(places(world.starts, 9), places(world.goals, 9), strict=True):
            assert goal in distances(world.walls, start)


def test_crowding_caps_the_team(plain):
    assert plain.begin(size=10, density=0, agents=64, crowding=0.2).world.agents == 20


def test_the_density_is_fixed_or_triangular(plain):
    fixed = [world.walls.mean() for world in worlds(plain, 10, size=40, agents=1, density=0.2)]
    assert fixed == pytest.approx([0.2] * 10, abs=0.04)
    drawn = worlds(plain, 400, size=30, agents=1, density=0.5, density_peak=0.33)
    # Below the peak, the share under d is d * d / (0.5 * 0.33). Above it, likewise from the top.
    quantiles = np.quantile([world.walls.mean() for world in drawn], [0.1, 0.5, 0.9])
    assert quantiles == pytest.approx([0.128, 0.287, 0.408], abs=0.025)


def test_a_wall_seed_fixes_the_walls_but_not_the_agents(plain):
    params = {"size": 10, "agents": 4, "density": 0.5, "density_peak": 0.33}
    first, second = worlds(plain, 2, wall_seed=7, **params)
    assert (first.walls == second.walls).all() and (first.starts != second.starts).any()
    assert (worlds(plain, 1, wall_seed=8, **params)[0].walls != first.walls).any()
    first, second = worlds(plain, 2, **params)
    assert (first.walls != second.walls).any()


def test_only_agents_on_their_goals_with_no_traveller_near_rest(plain):
    arrived = [(7, 5), (4, 4), (8, 5), (7, 6), (15, 15), (16, 15)]
    world = field(20, ((5, 5), (0, 0)), *((place, place) for place in arrived))
    plain.begin(world, rest=1).step()
    assert scene.States.of(plain.block).agents.tolist() == [0, 1, 2]
    assert scene.States.of(plain.step("E..").block).agents.tolist() == [0, 1, 3, 4]
    plain.begin(world, rest=0.75)
    awake = [plain.step().block.deciding - 3 for _ in range(100)]
    assert np.mean(awake) == pytest.approx(4 * 0.25, abs=0.3)
