import pytest

import gdgym
from gdgym.errors import GdgymError

zoo_tests = pytest.importorskip("pettingzoo.test")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def test_pettingzoos_parallel_tests_pass():
    with gdgym.ParallelEnv("tag_3d") as env, gdgym.ParallelEnv("tag_3d") as twin:
        assert env.possible_agents == ["chaser_0", "chaser_1", "runner_0", "runner_1"]
        zoo_tests.parallel_api_test(env, num_cycles=300)
        zoo_tests.parallel_seed_test([env, twin].pop)


def test_pettingzoos_turn_based_tests_pass():
    with gdgym.AECEnv("tic_tac_toe") as env, gdgym.AECEnv("tic_tac_toe") as twin:
        zoo_tests.api_test(env, num_cycles=100)
        zoo_tests.seed_test([env, twin].pop)


def test_a_game_of_turns_gives_each_side_its_result():
    with gdgym.AECEnv("tic_tac_toe") as env:
        for _ in range(2):
            env.reset()
            moves, turns = [0, 3, 1, 4, 2], []
            for agent in env.agent_iter():
                seen, reward, ended, cut, _ = env.last()
                turns.append((agent[-1], reward, ended, cut, seen["observation"].sum()))
                assert ended or seen["action_mask"].sum() == 4 + len(moves)
                env.step(None if ended else moves.pop(0))
            assert turns == [
                *((str(move % 2), 0, False, False, move) for move in range(5)),
                ("0", 1, True, False, 5),
                ("1", -1, True, False, 5),
            ]


def test_the_others_are_truncated_when_one_comes_back_and_then_play_on(make):
    def step():
        seen, rewards, ended, cut, _ = env.step(dict.fromkeys(env.agents, 2))
        return {n: (*seen[n]["observation"][1:], rewards[n], ended[n], cut[n]) for n in seen}

    env = make(gdgym.ParallelEnv, "LO")
    env.reset()
    with pytest.raises(GdgymError, match="no action for other_0"):
        env.step({"hero_0": 1})
    step()
    assert step() == {"hero_0": (1, 2, 2, True, False), "other_0": (1, 2, 2, False, False)}
    assert env.agents == ["other_0"]
    assert step() == {"other_0": (1, 3, 2, False, True)}
    assert env.agents == []
    env.reset()
    assert step() == {"hero_0": (2, 1, 2, False, False), "other_0": (1, 4, 2, False, False)}


def test_agents_may_be_freed_and_spawned(make):
    env = make(gdgym.ParallelEnv, "FS")
    env.reset()
    for _ in range(4):
        env.step(dict.fromkeys(env.agents, 2))
    assert env.agents == ["hero_1", "hero_2"]
    assert env.possible_agents == ["hero_0", "hero_1", "hero_2"]


def test_agents_out_of_step_are_for_the_turn_based_one(make):
    with pytest.raises(GdgymError, match="AECEnv"):
        gdgym.ParallelEnv("tic_tac_toe")
    with pytest.raises(GdgymError, match="AECEnv"):
        make(gdgym.ParallelEnv, "NW")
    env = make(gdgym.AECEnv, "NW")
    env.reset()
    order = []
    for agent in env.agent_iter(6):
        order.append(agent[0])
        env.step(1)
    assert sorted(order) == ["h", "h", "h", "h", "o", "o"]
