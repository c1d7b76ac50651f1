"""Agents driven by models, in a game that was started with no server."""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch

from gdgym.engine.game import prepare_game
from gdgym.engine.solo import run_in_window
from gdgym.learn.export import export_policy
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings
from gdgym.spec import BehaviorSpec
from scenes import Project
from shipping import export, output_of

GODOT_RL_MODELS = Path(__file__).parents[3] / "shared/data/godot_rl_models"
needs_godot_rl_models = pytest.mark.skipif(
    not GODOT_RL_MODELS.is_dir(), reason="needs godot-rl's models in ../shared/data"
)

HERO = """
    extends Node2D
    class Hero extends RLAgent:
        var moves = []
        var ticks = []
        func _declare_actions(actions):
            actions.continuous(&"move")
        func _observe():
            return [1.0]
        func _act(action):
            moves.append(action.value(&"move"))
            ticks.append(Engine.get_physics_frames())
    func hero(path, settings = {}):
        var agent = Hero.new()
        agent.model = load(path)
        for key in settings:
            agent.set(key, settings[key])
        add_child(agent)
        return agent
    func wait(ticks):
        for i in ticks:
            await get_tree().physics_frame
    func say(value):
        printerr("SAID ", JSON.stringify(value))
        get_tree().quit()
"""


def write_model(path, mean, period=4, sample=False):
    """A policy whose best action is always `mean`."""
    spec = BehaviorSpec(
        name="hero",
        observations=[{"name": "observe", "shape": [1]}],
        actions=[{"name": "move", "kind": "continuous", "size": 1}],
        period=period,
    )
    policy = Policy(spec, NetworkSettings(hidden=[]), 0)
    with torch.no_grad():
        policy.action_head.weight.zero_()
        policy.action_head.bias.fill_(mean)
        policy.distribution.log_std.fill_(np.log(0.1))
    path.write_bytes(export_policy(policy, sample))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    game = Project(tmp_path_factory.mktemp("models"))
    write_model(game.folder / "steady.onnx", 0.25)
    write_model(game.folder / "noisy.onnx", -0.5, period=3, sample=True)
    return game


@pytest.fixture
def run(game, godot):
    def run(source):
        scene = game.built(source)
        prepare_game(str(scene), godot)
        (said,), errors = output_of(godot, "--path", game.folder, scene.name)
        assert errors == []
        return said

    return run


def test_a_crowd_shares_the_model_and_is_staggered_over_its_period(run):
    shared, ticks = run(f"""{HERO}
    func _ready():
        var crowd = range(40).map(func(_i): return hero("res://steady.onnx"))
        await wait(60)
        say([crowd[0].model == crowd[39].model, crowd.map(func(agent): return agent.ticks)])
    """)
    assert shared
    assert all(set(np.diff(own)) == {4} for own in ticks)
    assert set(np.bincount(np.concatenate(ticks))[10:55]) == {10}


def test_an_agent_overrides_and_seeds_the_sampling(run):
    plain, best, sampled, first, same, other = run(f"""{HERO}
    func _ready():
        var crowd = [
            hero("res://noisy.onnx"),
            hero("res://noisy.onnx", {{"action_choice": RLAgent.ActionChoice.BEST}}),
            hero("res://steady.onnx", {{"action_choice": RLAgent.ActionChoice.SAMPLE}}),
            hero("res://noisy.onnx", {{"sampling_seed": 7}}),
            hero("res://noisy.onnx", {{"sampling_seed": 7}}),
            hero("res://noisy.onnx", {{"sampling_seed": 8}}),
        ]
        await wait(4500)
        say(crowd.map(func(agent): return agent.moves.slice(0, 1000)))
    """)
    assert (np.mean(plain), np.std(plain)) == pytest.approx((-0.5, 0.1), abs=0.02)
    assert (np.mean(sampled), np.std(sampled)) == pytest.approx((0.25, 0.1), abs=0.02)
    assert set(best) == {-0.5}
    assert first == same != other


def test_a_model_is_swapped_while_playing_and_then_freed(run):
    moves, ticks, freed = run(f"""{HERO}
    func _ready():
        var agent = hero("res://steady.onnx", {{"action_choice": RLAgent.ActionChoice.BEST}})
        var first = weakref(agent.model)
        await wait(40)
        agent.model = load("res://noisy.onnx")
        await wait(40)
        agent.model = null
        await wait(40)
        say([agent.moves, agent.ticks, first.get_ref() == null])
    """)
    assert list(dict.fromkeys(moves)) == [0.25, -0.5, 0]
    for move, period in {0.25: 4, -0.5: 3, 0: 8}.items():
        assert set(np.diff(np.array(ticks)[np.array(moves) == move])[1:]) == {period}
    assert freed


def test_a_retrained_file_takes_effect_on_the_next_run_and_export(godot, tmp_path):
    game = Project(tmp_path / "game", '[application]\nrun/main_scene="res://file_1.tscn"\n')
    write_model(game.folder / "policy.onnx", 0.25)
    script = (
        'func _act(action):\n    printerr("SAID ", action.value(&"move"))\n    get_tree().quit()'
    )
    prepare_game(str(game.agents(script, model="res://policy.onnx")), godot)
    assert output_of(godot, "--path", game.folder) == ([0.25], [])
    write_model(game.folder / "policy.onnx", 0.75)
    assert output_of(godot, "--path", game.folder) == ([0.75], [])
    assert output_of(export(godot, game.folder, tmp_path / "game.x86_64")) == ([0.75], [])


@needs_godot_rl_models
@pytest.mark.parametrize(
    ("name", "declaration", "read"),
    [
        ("CrossTheRoad", 'a.discrete(&"x", 5)', lambda out: [out.argmax()]),
        (
            "Lander3D",
            'a.discrete(&"x", 2)\n            for i in 4: a.discrete(str(i), 3)',
            lambda out: [part.argmax() for part in np.split(out, [2, 5, 8, 11])],
        ),
        (
            "MultiAgentSimplePlayer",
            'a.continuous(&"x")\n            a.discrete(&"y", 2)',
            lambda out: [np.clip(out[0], -1, 1), out[2:].argmax()],
        ),
        ("BallChase", 'a.continuous(&"x", 2)', lambda out: np.clip(out, -1, 1)),
        ("ScoreTheGoal", 'a.continuous(&"x", 2)', lambda out: np.clip(out, -1, 1)),
        (
            "Ships",
            'a.continuous(&"x")\n            a.continuous(&"y")',
            lambda o: np.clip(o, -1, 1),
        ),
    ],
)
def test_godot_rl_models_drive_an_agent(run, name, declaration, read):
    path = GODOT_RL_MODELS / f"{name}.onnx"
    session = onnxruntime.InferenceSession(path)
    rows = np.random.default_rng(0).uniform(-1, 1, (8, session.get_inputs()[0].shape[1])).round(3)
    taken, shown = run(f"""{HERO}
    class Replay extends Hero:
        var shown = []
        func _declare_actions(a):
            {declaration}
        func _observe():
            return {rows.tolist()}[moves.size() % 8]
        func _act(action):
            moves.append(Array(action.values))
            var readings = _actor.observer.readings
            shown.append(Array(_actor.driver.distribution(_actor.actions, readings, [])))
    func _ready():
        var agent = Replay.new()
        agent.model = RLModel.load_file({json.dumps(str(path))})
        add_child(agent)
        await wait(80)
        say([agent.moves.slice(0, 8), agent.shown.slice(0, 8)])
    """)
    outputs = session.run(["output"], {"obs": rows.astype("f4"), "state_ins": np.zeros(8, "f4")})[0]
    np.testing.assert_allclose(taken, [read(output) for output in outputs], atol=1e-4)
    deviations = [1] if name == "MultiAgentSimplePlayer" else []
    np.testing.assert_allclose(shown, np.delete(outputs, deviations, axis=1), atol=1e-3)


@needs_godot_rl_models
def test_a_godot_rl_model_of_the_wrong_size_shows_both_sides(cli):
    error = cli(
        "eval", "ball_chase", "--in-engine", "--model", GODOT_RL_MODELS / "Ships.onnx"
    ).error
    assert "observes to_fruit (6), rays (32)" in error and "takes 675 values and gives 2" in error


@pytest.mark.parametrize("windowed", [True, False])
def test_a_given_model_is_loaded_again_only_in_a_window(game, godot, display, tmp_path, windowed):
    path, newer = tmp_path / "hero é.onnx", tmp_path / "newer.onnx"
    write_model(path, 0.25)
    write_model(newer, 0.75, period=2)
    os.utime(path, (1e9, 1e9))
    scene = game.built(f"""{HERO}
    func _ready():
        var agent = hero("res://noisy.onnx", {{"behavior_name": "hero"}})
        await wait(10)
        DirAccess.rename_absolute({json.dumps(str(newer))}, {json.dumps(str(path))})
        var until = Time.get_ticks_msec() + {60_000 if windowed else 2500}
        while agent.moves.count(0.75) < 3 and Time.get_ticks_msec() < until:
            await wait(1)
        say([agent.moves[0], agent.moves[-1], agent.ticks[-1] - agent.ticks[-2]])
    """)
    options = ["--rendering-method", "gl_compatibility"] if windowed else ["--headless"]
    lines = []
    run_in_window(prepare_game(str(scene), godot), {"models": [str(path)]}, options, lines.append)
    (said,) = (json.loads(line[5:]) for line in lines if line.startswith("SAID "))
    assert said == ([0.25, 0.75, 2] if windowed else [0.25, 0.25, 4])
