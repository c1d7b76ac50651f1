import gc

import gymnasium
import numpy as np
import pytest
from scripted import engines_running

import gdgym
from gdgym.errors import GdgymError, SceneError


def play(env, steps):
    """Takes action 2 everywhere. Returns each sub-environment's (episode, step, reward, end)."""
    results = [env.step(np.full(env.num_envs, 2)) for _ in range(steps)]
    rows = [
        [
            (
                *map(int, seen[row, 1:]),
                rewards[row],
                "end" * int(ended[row]) + "cut" * int(cut[row]),
            )
            for seen, rewards, ended, cut, _ in results
        ]
        for row in range(env.num_envs)
    ]
    return rows, [result[4] for result in results]


def test_same_step_puts_a_missed_decision_after_the_last_observation(make):
    env = make(gdgym.VectorEnv, "NELT", autoreset_mode="SameStep", engines=2)
    seen, info = env.reset(seed=1)
    assert seen.tolist() == 2 * [[number, 1, 0] for number in range(4)]
    assert info["action_mask"].tolist() == 8 * [[0, 1, 1, 1]]
    rows, infos = play(env, 4)
    never, early, late, timed_out = rows[:4]
    assert rows[4:] == rows[:4]
    assert never == [(1, 1, 2, ""), (1, 2, 2, ""), (1, 3, 2, ""), (1, 4, 2, "")]
    assert early == [(1, 1, 2, ""), (2, 0, 2, "end"), (2, 1, 2, ""), (3, 0, 2, "end")]
    assert late == [(1, 1, 2, ""), (1, 2, 2, ""), (2, 0, 0, "end"), (2, 1, 2, "")]
    assert timed_out == [(1, 1, 2, ""), (1, 2, 2, ""), (2, 0, 0, "cut"), (2, 1, 2, "")]
    assert [np.flatnonzero(info["idle"]).tolist() for info in infos] == [[], [], [2, 3, 6, 7], []]
    assert "final_obs" not in infos[0]
    assert infos[1]["_final_obs"].tolist() == 2 * [False, True, False, False]
    assert infos[1]["final_obs"][1].tolist() == [1, 1, 2] and infos[1]["final_obs"][0] is None
    assert infos[2]["final_obs"][7].tolist() == [3, 1, 2]


def test_next_step_restarts_on_the_step_after_the_end(make):
    env = make(gdgym.VectorEnv, "NELT", autoreset_mode="NextStep")
    env.reset()
    (never, early, late, timed_out), infos = play(env, 4)
    assert never == [(1, 1, 2, ""), (1, 2, 2, ""), (1, 3, 2, ""), (1, 4, 2, "")]
    # The game could not wait, so this one's new episode is joined after its first decision.
    assert early == [(1, 1, 2, ""), (1, 2, 2, "end"), (2, 1, 0, ""), (2, 2, 2, "end")]
    assert late == [(1, 1, 2, ""), (1, 2, 2, "end"), (2, 0, 0, ""), (2, 1, 2, "")]
    assert timed_out == [(1, 1, 2, ""), (1, 2, 2, "cut"), (2, 0, 0, ""), (2, 1, 2, "")]
    assert infos[2]["idle"].tolist() == [False, True, True, True]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("SameStep", [(1, 1, 2, ""), (2, 0, 2, "cut"), (2, 1, 2, ""), (3, 0, 2, "cut")]),
        ("NextStep", [(1, 1, 2, ""), (1, 2, 2, "cut"), (2, 0, 0, ""), (2, 1, 2, "")]),
    ],
)
def test_agents_that_end_together_miss_nothing(make, mode, expected):
    env = make(gdgym.VectorEnv, "TT", autoreset_mode=mode)
    env.reset()
    assert play(env, 4)[0] == [expected, expected]


def test_gymnasiums_own_wrapper_counts_episodes_rightly_in_the_default_mode(make):
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(make(gdgym.VectorEnv, "NLT"))
    env.reset()
    play(env, 9)
    assert list(env.return_queue) == 6 * [4]


def test_stable_baselines3_gets_last_observations_episodes_and_masks(make):
    env = make(gdgym.VecEnv, "NELT")
    first = env.reset()
    assert np.stack(env.env_method("action_masks")).tolist() == 4 * [[False, True, True, True]]
    # 0 is forbidden at first, and becomes the first allowed choice.
    assert env.step(np.array([0, 1, 2, 3]))[1].tolist() == [1, 1, 2, 3]
    assert env.env_method("action_masks", indices=1)[0].tolist() == [True, True, True, False]
    _, rewards, done, infos = env.step(np.full(4, 2))
    assert (rewards.tolist(), done.tolist()) == ([2, 2, 2, 2], [False, True, False, False])
    assert infos[1]["terminal_observation"].tolist() == [1, 1, 2]
    assert not infos[1]["TimeLimit.truncated"] and "terminal_observation" not in infos[0]
    seen, rewards, done, infos = env.step(np.full(4, 2))
    assert (rewards.tolist(), done.tolist()) == ([2, 2, 0, 0], [False, False, True, True])
    assert [info["TimeLimit.truncated"] for info in infos] == [False, False, False, True]
    assert [info.get("idle", False) for info in infos] == [False, False, True, True]
    assert (infos[3]["episode"]["r"], infos[3]["episode"]["l"]) == (5, 2)
    assert (infos[3]["terminal_observation"].tolist(), seen[3].tolist()) == ([3, 1, 2], [3, 2, 0])
    assert first[:, 2].tolist() == [0, 0, 0, 0]


def test_a_seed_repeats_and_each_engine_and_reset_differs():
    def run(seed):
        env.seed(seed)
        return np.stack([env.reset(), *(env.step(np.ones((4, 2)))[0] for _ in range(30))])

    with gdgym.VecEnv("ball_chase", engines=2, arenas=2) as env:
        first = run(1)
        assert not np.array_equal(env.reset(), first[0])
        assert not np.array_equal(run(2), first)
        assert np.array_equal(run(1), first)
        assert not np.array_equal(first[:, :2], first[:, 2:])


def test_a_spawned_agent_takes_the_place_of_a_freed_one(make):
    env = make(gdgym.VecEnv, "NR")
    env.reset()
    steps = [env.step(np.full(2, 2)) for _ in range(8)]
    assert [seen[1, 0] for seen, _, done, _ in steps if done[1]] == [2, 3, 4, 5]


def test_other_behaviors_play_by_themselves(make):
    with pytest.raises(GdgymError, match=r'behavior="hero".*ParallelEnv'):
        make(gdgym.VectorEnv, "NNO")
    with pytest.raises(GdgymError, match='Did you mean "other"'):
        make(gdgym.VectorEnv, "NNO", behavior="others")
    assert engines_running() == 0
    env = make(gdgym.VectorEnv, "NNO", behavior="other")
    env.reset()
    assert env.step([2])[0].tolist() == [[2, 1, 1]]


def test_turns_are_refused():
    with pytest.raises(GdgymError, match=r"take turns.*AECEnv"):
        gdgym.VecEnv("tic_tac_toe", arenas=1)


@pytest.mark.parametrize(
    ("cast", "kind", "reason"),
    [
        ("NS", GdgymError, "more than its first 2 agents.*AECEnv"),
        ("NF", GdgymError, "has been gone.*AECEnv"),
        ("NX", SceneError, "NaN"),
    ],
)
def test_a_failure_stops_the_engines_and_reset_starts_them_again(make, cast, kind, reason):
    env = make(gdgym.VectorEnv, cast)
    env.reset()
    with pytest.raises(kind, match=reason):
        play(env, 200)
    assert engines_running() == 0
    with pytest.raises(GdgymError, match=r"Call reset\(\)"):
        play(env, 1)
    assert env.reset()[0].tolist() == [[0, 1, 0], [1, 1, 0]]


def test_bad_actions_are_named_and_change_nothing(make):
    env = make(gdgym.VectorEnv, "NN")
    env.reset()
    for action, problem in [
        ([1, np.nan], "NaN or infinite value in row 1"),
        ([1, 1, 1], r"shape \(3,\) in place of \(2,\)"),
        ([1, 4], "the choice 4"),
        ([1, 0.5], "the choice 0.5"),
        (["a", "b"], "not an array of numbers"),
    ]:
        with pytest.raises(GdgymError, match=problem):
            env.step(action)
    assert env.step([1, 1])[0][:, 2].tolist() == [1, 1]
    env.close()
    env.close()
    with pytest.raises(GdgymError, match="closed"):
        env.reset()


def test_a_forgotten_environment_takes_its_engine_with_it(scene):
    env = gdgym.VecEnv(scene)
    env.reset()
    assert engines_running() == 1
    del env
    gc.collect()
    assert engines_running() == 0


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"arena": 2}, 'Did you mean "arenas"'),
        ({"seed": 2}, r"reset\(\)"),
        ({"engines": 0}, "engines is 0"),
        ({"params": {"g": {"low": 1}}}, "range"),
        ({"render_mode": "rgb_array"}, "human"),
        ({"autoreset_mode": "Disabled"}, "SameStep"),
    ],
)
def test_bad_options_are_named(options, problem):
    with pytest.raises(GdgymError, match=problem):
        gdgym.VectorEnv("ball_chase", **options)


def test_mixed_actions_go_by_name_or_by_level(project):
    scene = project.agents(
        """
        var last := [0.0, 0.0]
        func _declare_actions(actions):
            actions.discrete(&"pace", 3)
            actions.continuous(&"move", 1)
        func _observe():
            return last
        func _act(action):
            last = [action.choice(&"pace"), action.value(&"move")]
        """,
        count=2,
    )
    with gdgym.VectorEnv(scene) as env:
        env.reset()
        assert env.step({"pace": [2, 1], "move": [[0.5], [-3]]})[0].tolist() == [[2, 0.5], [1, -1]]
        with pytest.raises(GdgymError, match="keys move, pace"):
            env.step({"pace": [2, 1]})
    with gdgym.VecEnv(scene) as env:
        assert env.action_space == gymnasium.spaces.MultiDiscrete([3, 5])
        env.reset()
        assert env.step(np.array([[2, 3], [1, 0]]))[0].tolist() == [[2, 0.5], [1, -1]]
