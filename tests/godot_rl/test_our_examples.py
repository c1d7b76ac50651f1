"""The real godot-rl trains our examples, and its models play in them."""

import functools
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import torch
from our_games import free_port, godot_env, launcher
from our_games import games as games
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

from editor.driving import Editor
from gdgym.engine import bundled
from gdgym.engine.game import prepare_game
from scenes import Project
from shipping import export
from waits import wait_until

sb3 = pytest.importorskip("godot_rl.wrappers.stable_baselines_wrapper")
clean_rl = pytest.importorskip("godot_rl.wrappers.clean_rl_wrapper")
petting_zoo = pytest.importorskip("godot_rl.wrappers.petting_zoo_wrapper")
exporter = pytest.importorskip("godot_rl.wrappers.onnx.stable_baselines_export")


@pytest.fixture
def stats_in_game(cli, capsys, monkeypatch):
    """Exports a model with godot-rl, and has the addon play it."""
    # Its exporter was written for torch's older one.
    monkeypatch.setattr(torch.onnx, "export", functools.partial(torch.onnx.export, dynamo=False))

    def stats(model, game, *limits):
        exporter.export_model_as_onnx(model, "model.onnx")
        capsys.readouterr()
        options = ["--in-engine", "--model", "model.onnx", *limits, "--json"]
        return cli("eval", game, *options).json["stats"]

    return stats


@pytest.fixture
def path_of(godot, games, tmp_path_factory):
    def path(name):
        game = prepare_game(str(name), godot)
        file = tmp_path_factory.mktemp("launch") / "game.x86_64"
        return launcher(file, godot, "--path", game.project, game.scene)

    return path


@pytest.fixture
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.mark.usefixtures("one_thread")
def test_it_learns_ball_chase_from_an_export(godot, games, stats_in_game, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    shutil.copytree(bundled.PROJECT, folder / "project", ignore=shutil.ignore_patterns(".godot"))
    game = export(godot, folder / "project", folder / "game.x86_64", "debug")
    env = sb3.StableBaselinesGodotEnv(str(game), port=free_port(), speedup=256, arenas=128)
    set_random_seed(0)  # godot-rl's wrapper refuses PPO's own seed.
    batches = {"n_steps": 8, "batch_size": 256, "n_epochs": 4}
    settings = {"gamma": 0.9, "gae_lambda": 0.7, "learning_rate": 0.003, "clip_range": 0.3}
    model = PPO("MultiInputPolicy", env, **batches, **settings).learn(20_000)
    env.close()
    assert games.errors(0) == []

    stats = stats_in_game(model, "ball_chase", "--steps", 10_000, "--arenas", 256)
    assert stats["fruit"] > 250  # Random play finds about 20.


def test_a_release_export_that_has_not_opted_in_says_so(godot, games, tmp_path):
    project = Project(tmp_path / "game", '[application]\nrun/main_scene="res://file_1.tscn"\n')
    project.agents()
    game = export(godot, project.folder, tmp_path / "game.x86_64")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        godot_env.subprocess.Popen([game, f"--port={port}", "--env_seed=0", "--headless"])
        assert "gdgym/allow_training_in_release" in games.errors(1)[0]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_its_model_for_mixed_actions_drives_the_same_agent(project, path_of, stats_in_game):
    scene = project.agents(
        """
        func _declare_actions(actions):
            actions.discrete(&"jump", 2)
            actions.continuous(&"move")
            actions.discrete(&"duck", 2)
        func _act(action):
            count(&"jump", action.choice(&"jump"))
            count(&"move", action.value(&"move"))
            count(&"duck", action.choice(&"duck"))
        """
    )
    model = PPO("MultiInputPolicy", sb3.StableBaselinesGodotEnv(path_of(scene), port=free_port()))
    model.policy.action_net.weight.data.zero_()
    model.policy.action_net.bias.data = torch.tensor([-0.5, 0.25, 0.75])
    assert stats_in_game(model, scene, "--steps", 8) == {"jump": 0, "move": 2, "duck": 8}


def test_the_cleanrl_wrapper_drives_the_maze(path_of):
    env = clean_rl.CleanRLGodotEnv(path_of("memory_maze"), port=free_port(), speedup=256, arenas=4)
    observations, _ = env.reset(0)
    assert observations.shape == (4, *env.single_observation_space.shape)
    moves = np.random.default_rng(0).integers(env.single_action_space.nvec, size=(100, 4, 1))
    assert np.any([env.step(move)[2] for move in moves], axis=0).all()


def test_the_pettingzoo_wrapper_drives_both_policies_of_tag(path_of):
    config = {"env_path": path_of("tag_3d"), "action_repeat": None, "speedup": 256, "arenas": 2}
    env = petting_zoo.GDRLPettingZooEnv(
        free_port(), show_window=False, config=config | {"replace_forbidden": True}
    )
    assert set(env.agent_policy_names) == {"chaser", "runner"}
    env.reset()
    ended = set()
    for _ in range(230):
        observations, _, dones, _, _ = env.step(
            {a: env.action_space(a).sample() for a in env.agents}
        )
        ended |= {agent for agent in dones if dones[agent]}
    assert ended == set(env.agents)
    for agent, observation in observations.items():
        assert np.shape(observation["obs"]) == env.observation_space(agent)["obs"].shape


def test_play_connects_only_if_godot_rl_is_waiting(godot, display, games, tmp_path):
    game = Project(tmp_path / "game", '[rendering]\nrenderer/rendering_method="gl_compatibility"')
    played = game.folder / "played.txt"
    scene = game.agents(
        """
        func _heuristic(_action):
            FileAccess.open("res://played.txt", FileAccess.WRITE)
        func _observe():
            return [0.5]
        """
    )
    port = free_port()
    settings = {"gdgym/server/godot_rl": True, "gdgym/server/godot_rl_port": port}

    def listening():
        return any(c.laddr.port == port for c in psutil.Process().net_connections())

    with Editor(godot, game.folder, tmp_path / "home", scene.name, settings) as editor:
        editor.click_editor_button("PlayScene")
        wait_until(played.exists, 120)
        editor.run("EditorInterface.stop_playing_scene()")
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(godot_env.GodotEnv, port=port)
            wait_until(listening)
            editor.click_editor_button("PlayScene")
            env = waiting.result()
        assert env.reset()[0] == [{"obs": [0.5]}]
        assert env.step([np.zeros((1, 1))])[:2] == ([{"obs": [0.5]}], [0])
        env.close()
        editor.wait_for("not EditorInterface.is_playing_scene()")
        assert not [line for line in editor.complaints if "gdgym" in line]
