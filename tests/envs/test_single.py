import subprocess
import sys

import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common import env_checker

import gdgym
from gdgym.errors import GdgymError


@pytest.mark.filterwarnings("ignore:.*(infinity|not having a spec)")
@pytest.mark.parametrize(
    ("game", "options"),
    [("ball_chase", {}), ("tag_3d", {"behavior": "runner", "others": "random", "levels": 3})],
)
def test_both_libraries_checkers_pass(game, options):
    with gdgym.Env(game, **options) as env:
        check_env(env)
        env_checker.check_env(env)


@pytest.mark.parametrize(("cast", "ends"), [("E", (True, False)), ("T", (False, True))])
def test_the_last_observation_comes_first_and_reset_then_plays_on(make, cast, ends):
    env = make(gdgym.Env, cast)
    with pytest.raises(GdgymError, match=r"Call reset\(\)"):
        env.step(1)
    seen, info = env.reset()
    assert (seen.tolist(), info["action_mask"].tolist()) == ([0, 1, 0], [0, 1, 1, 1])
    assert env.step(3)[1:4] == (3, False, False)
    assert env.action_masks().tolist() == [True, True, True, False]
    seen, reward, *flags, _ = env.step(2)
    assert (seen.tolist(), reward, tuple(flags)) == ([0, 1, 2], 2, ends)
    with pytest.raises(GdgymError, match="has ended"):
        env.step(1)
    assert env.reset()[0].tolist() == [0, 2, 0]  # The second episode: the scene was not loaded.
    env.step(1)
    assert env.reset()[0].tolist() == [0, 1, 0]


def test_other_agents_need_a_player():
    with pytest.raises(GdgymError, match=r"others=.*AECEnv"):
        gdgym.Env("tic_tac_toe")
    with gdgym.Env("tic_tac_toe", others=lambda _, mask: np.flatnonzero(mask)[-1]) as env:
        for _ in range(2):
            env.reset()
            assert [env.step(cell)[1:3] for cell in (0, 1, 2)] == [(0, False)] * 2 + [(1, True)]
        env.reset()
        assert [env.step(cell)[1:3] for cell in (0, 1, 3)] == [(0, False)] * 2 + [(-1, True)]


def test_only_stable_baselines3_needs_torch_and_an_exit_needs_no_close(scene):
    program = """
import sys, psutil, gdgym
assert "numpy" not in sys.modules
envs = [gdgym.Env(sys.argv[1]), gdgym.VectorEnv(sys.argv[1])]
envs[0].reset()
if __import__("importlib.util").util.find_spec("pettingzoo"):
    gdgym.ParallelEnv, gdgym.AECEnv
assert "torch" not in sys.modules
print(*(child.pid for child in psutil.Process().children()))
"""
    printed = subprocess.check_output([sys.executable, "-c", program, scene], text=True)
    assert printed.split() and not any(psutil.pid_exists(int(pid)) for pid in printed.split())


def test_a_window_shows_the_game(display):
    with gdgym.Env("ball_chase", render_mode="human") as env:
        env.reset()
        env.step(env.action_space.sample())
        commands = [child.cmdline() for child in psutil.Process().children()]
    (game,) = (command for command in commands if "--path" in command)
    assert not {"--headless", "--disable-render-loop", "--fixed-fps"} & set(game)
