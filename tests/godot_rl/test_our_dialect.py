"""What the real godot-rl server gets from our addon, and what it is refused."""

import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
from our_games import free_port, godot_env, launcher
from our_games import games as games

from gdgym.engine.game import prepare_game
from scenes import Project


@pytest.fixture(scope="module")
def command(godot, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dialect") / "Mon jeu préféré")
    script = Path(shutil.copy(Path(__file__).with_name("our_scene.gd"), project.folder))
    scene = project.scene(("Main", "Node2D", {"script": script}))
    prepare_game(str(scene), godot)
    return [godot, "--path", project.folder, scene.name]


@pytest.fixture
def path(command, tmp_path_factory):
    return launcher(tmp_path_factory.mktemp("launch") / "game.x86_64", *command)


@pytest.fixture
def connect(path, games):
    def start(case="plain", **flags):
        return godot_env.GodotEnv(path, free_port(), case=case, **{"speedup": 64} | flags)

    return start


def step(env, *pushes, gear=0):
    pushes = pushes or [0.0] * env.num_envs
    observations, rewards, dones, _, infos = env.step(
        [[np.array([push]), gear] for push in pushes], order_ij=True
    )
    return [row["obs"] for row in observations], rewards, dones, infos


def second_agent(env, pushes):
    """Its (observation without its number, reward, done) on each step, and its infos."""
    env.reset()
    steps = [step(env, 0.0, push) for push in pushes]
    return [(s[0][1][1:], s[1][1], s[2][1]) for s in steps], [s[3][1] for s in steps]


def test_spaces_actions_calls_and_closing(connect, games):
    env = connect("two_policies")
    assert env.agent_policy_names == ["hero", "villain"]
    assert [space["obs"].shape for space in env.observation_spaces] == [(4,), (5,)]
    assert list(env.action_spaces[0]) == ["0_poussée", "1_gear"]
    assert env.reset()[0] == [{"obs": [0, 1, 0, 0]}, {"obs": [1, 1, 0, 0, 9]}]
    observations, rewards, dones, _ = step(env, 0.5, -7.0, gear=1)
    assert observations == [[0, 1, 1, 0.5], [1, 1, 1, -1, 9]]
    assert (rewards, dones) == ([0.5, -1], [False, False])
    for state in env.call("state"):
        assert (state["ticks"], state["gear"]) == (8, 1)
        assert state["deltas"] == [pytest.approx(1 / 60)]
    assert env.reset()[0][0] == {"obs": [0, 1, 0, 0]}
    env.close()
    assert games.errors(0) == []


def test_done_comes_with_the_next_episodes_first_observation(connect):
    steps, infos = second_agent(connect("early_end"), [0.5, 0.25, 0.125])
    assert steps == [
        ([1, 1, 0.5], 0.5, False),
        ([2, 0, 0], 100.25, True),
        ([2, 1, 0.125], 0.125, False),
    ]
    last = {"obs": [1, 1, 2, 0.25]}
    assert infos == [{}, {"TimeLimit.truncated": False, "terminal_observation": last}, {}]


@pytest.mark.parametrize(("case", "bonus"), [("late_end", 100), ("time_out", 0)])
def test_a_decision_that_is_sat_out_stays_in_the_old_episode(connect, case, bonus):
    steps, infos = second_agent(connect(case), [0.5, 0.25, 1.0, 0.125])
    assert steps == [
        ([1, 1, 0.5], 0.5, False),
        ([1, 2, 0.25], bonus + 0.25, False),
        ([2, 0, 0], 0, True),
        ([2, 1, 0.125], 0.125, False),
    ]
    assert infos[2]["TimeLimit.truncated"] == (case == "time_out")


def test_an_agent_that_is_ready_first_waits_for_the_rest(connect):
    assert second_agent(connect("quick"), [0.5])[0] == [([1, 1, 0.5], 0.5, False)]


def test_an_agent_that_is_not_trainable_is_left_out(connect):
    assert connect("bystander").num_envs == 1


def test_action_repeat_sets_every_period(connect):
    env = connect("periods", action_repeat=3, speedup=None, framerate=60)
    env.reset()
    step(env)
    assert [state["ticks"] for state in env.call("state")] == [3, 3]


def test_the_seed_repeats_a_run_though_each_reset_differs(connect):
    def luck(seed):
        env = connect(seed=seed)
        return [env.reset() and env.call("state")[0]["luck"] for _ in range(2)]

    first = luck(1)
    assert first == luck(1)
    assert len({*first, *luck(2)}) == 4


def test_images_come_apart_and_other_bytes_join_the_vector(connect):
    env = connect("pictures")
    observation = env.reset()[0][1]
    assert env.observation_space["eye_2d"].dtype == np.uint8
    np.testing.assert_array_equal(observation["eye_2d"], np.arange(24).reshape(2, 3, 4))
    assert observation["obs"] == [7, 255, 1, 1, 0, 0]


def test_each_member_of_a_group_is_an_agent(connect):
    env = connect("flock")
    env.reset()
    pushes = [0.5, 0.25, -1]
    assert step(env, *pushes)[:3] == ([[0, 0.5], [1, 0.25], [2, -1]], pushes, [False] * 3)
    *rows, infos = step(env, *pushes)
    assert rows == [[[0, 0], [1, 0], [2, 0]], pushes, [True] * 3]
    assert infos[1]["terminal_observation"] == {"obs": [1, 0.25]}


def test_a_forbidden_choice_is_replaced_if_that_was_asked_for(connect):
    env = connect("masked", replace_forbidden=True)
    step(env, gear=1)
    assert [state["gear"] for state in env.call("state")] == [1, 0]


@pytest.mark.parametrize(
    ("case", "flags", "reason"),
    [
        ("turns", {"action_repeat": 4}, '"Main/Hero1" decides on request'),
        ("periods", {}, "every 4 ticks and another every 8"),
        ("staggered", {}, "is staggered"),
        ("masked", {}, "forbids a choice"),
        ("disabled", {}, "cannot process"),
        ("unlike", {}, "another of its behavior"),
        ("one_picture", {}, "other images"),
        ("flock_part", {}, "only some members"),
        ("spawns", {}, '"Main/Hero2" joined after'),
        ("frees", {}, "was freed"),
        ("retires", {}, "left training"),
        ("requests", {}, "request_decision()"),
        ("nan", {}, "NaN"),
        ("plain", {"cose": 1}, 'Did you mean "case"'),
        ("plain", {"speedup": 0}, '--speedup is "0"'),
    ],
)
def test_a_refusal_gives_its_reason_and_stops_both_sides(connect, games, case, flags, reason):
    with pytest.raises((AssertionError, KeyError, ConnectionError)):
        env = connect(case, **flags)
        for _ in range(6):
            step(env)
    assert reason in games.errors(1)[0]


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        (lambda env: step(env, gear=2), 'gear":2'),
        (lambda env: step(env, np.nan, 0), "NaN"),
        (lambda env: env.call("queue_free"), "no such method"),
        (lambda env: env.call("needs"), "needs arguments"),
    ],
)
def test_a_bad_message_gets_one_error(connect, games, mistake, reason):
    env = connect()
    with pytest.raises(KeyError):
        mistake(env)
    (error,) = games.errors(1)
    assert reason in error


def test_the_server_stops_when_the_game_quits(connect, games):
    env = connect("quits")
    with pytest.raises((KeyError, ConnectionError)):
        for _ in range(6):
            step(env)
    assert games.errors(1) == []


def test_the_game_quits_when_the_server_goes(connect, games):
    connect().connection.close()
    assert games.errors(0) == []


def test_a_port_alone_is_the_games_own_business(command, games):
    with socket.create_server(("127.0.0.1", 0)) as server:
        flags = [f"--port={server.getsockname()[1]}", "--speedup=0", "--case=turns"]
        godot_env.subprocess.Popen([*command, "--headless", "--quit-after", "20", *flags])
        assert games.errors(0) == []
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
