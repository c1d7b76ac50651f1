"""Features together: trained, exported, and played by the game."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from gdgym.learn.noise import draw_noise
from gdgym.learn.policy import Policy
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.config import TrainConfig
from shipping import launch

# Two behaviours with different periods. Each agent sees a cue once, lives for 3 to 5 decisions, is
# paid for repeating the cue in both branches, and is replaced by a new node a few ticks later.
MORTALS = """
    extends Node2D
    class Mortal extends RLAgent:
        var cue = randi() % 2
        var life = randi_range(3, 5)
        var age = 0
        var seen = []
        var banned = 0
        func _declare_actions(actions):
            actions.continuous(&"lean")
            actions.discrete(&"pick", 4)
        func _observe():
            seen = [cue * 2 - 1 if age == 0 else 0, float(age == life - 1)]
            return seen
        func _mask_actions(mask):
            banned = 2 + randi() % 2
            mask.forbid(&"pick", banned)
        func _act(action):
            if get_parent().tells:
                var id = str(get_instance_id())
                var facts = [behavior_name, id, seen, banned, Array(action.values)]
                printerr("SAID ", JSON.stringify(facts, "", false, true))
            count(&"banned", float(action.choice(&"pick") == banned))
            age += 1
            if age == life:
                add_reward(0.5 * int(action.choice(&"pick") == cue))
                add_reward(0.5 * int((action.value(&"lean") > 0) == (cue == 1)))
                end_episode()
                queue_free()
                var later = get_tree().create_timer(randf() * 0.1, true, true)
                later.timeout.connect(get_parent().spawn.bind(behavior_name, decision_period))
    var tells = RLParams.get_bool("tell", false)
    func spawn(behavior, period):
        var agent = Mortal.new()
        agent.behavior_name = behavior
        agent.decision_period = period
        agent.settle_ticks = 0
        agent.action_choice = RLAgent.ActionChoice.BEST
        add_child(agent)
    func _ready():
        for i in 100:
            spawn("quick", 2)
            spawn("slow", 3)
"""
CONFIG = """
engines = 1
steps = 100_000
[network]
memory = 16
[learning]
rollout_steps = 4096
[behaviors.slow.network]
memory_type = "lstm"
"""


def test_masks_memory_and_mixed_actions_on_agents_that_spawn_and_die(project, godot, cli):
    scene = project.built(MORTALS)
    Path("c.toml").write_text(CONFIG)
    assert cli("train", scene, "--config", "c.toml", "--out", "o").code == 0
    models = [str(Path("o", f"{name}.onnx").absolute()) for name in ("quick", "slow")]
    command = [godot, "--path", project.folder, scene.name]
    with launch(*command, steps=3000, seed=9, models=models, params={"tell": "true"}) as game:
        lines = game.communicate(timeout=60)[0].splitlines()
    tally = json.loads(next(line for line in lines if '"tally"' in line)[7:])["tally"]
    assert tally["return_sum"] / tally["episodes"] > 0.95
    assert tally["stats"] == {"banned": 0}

    saved = Checkpoint.load(Path("o/checkpoint.safetensors"))
    policies = {}
    for spec in saved.state.behaviors:
        network = TrainConfig(**saved.state.config).for_behavior(spec.name).network
        policies[spec.name] = Policy(spec, network, 0)
        policies[spec.name].load_arrays(saved.arrays[spec.name], "policy/")
    assert [policies[name].state_size for name in ("quick", "slow")] == [16, 32]

    lives = defaultdict(list)
    for name, agent, *step in (json.loads(line[5:]) for line in lines if line.startswith("SAID ")):
        lives[name, agent].append(step)
    assert len(lives) > 600
    for (name, _), steps in lives.items():
        policy = policies[name]
        state = np.zeros((1, policy.state_size), "f4")
        for seen, banned, action in steps:
            masks = (np.arange(4)[None] != banned).astype("u1")
            noise = draw_noise(policy.spec, 1, None)
            decision = policy.decide([np.array([seen], "f4")], masks, state, noise)
            np.testing.assert_allclose(action, decision.actions[0], atol=1e-4)
            state = decision.states


# A square appears on the left or the right, and the camera is all that the agent has.
SPOTTERS = """
    extends Node2D
    class Spotter extends RLAgent:
        var square = Polygon2D.new()
        func _declare_actions(actions):
            actions.discrete(&"side", 2)
        func _begin_episode():
            square.position = Vector2(randf_range(3, 8) * [-1, 1].pick_random(), randf_range(-8, 8))
        func _act(action):
            add_reward(float(action.choice(&"side") == int(square.position.x > 0)))
            end_episode()
    func _ready():
        for i in 16:
            var place = Node2D.new()
            place.position.x = 1000 * i
            var agent = Spotter.new()
            agent.behavior_name = "spotter"
            agent.decision_period = 1
            agent.settle_ticks = 0
            agent.square.polygon = [Vector2(-3, -3), Vector2(3, -3), Vector2(3, 3), Vector2(-3, 3)]
            var camera = RLCameraSensor2D.new()
            camera.name = "Eye"
            camera.size = Vector2i(24, 20)
            for child in [agent.square, camera, agent]:
                place.add_child(child)
            add_child(place)
"""


@pytest.fixture
def no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_a_camera_policy_learns_exports_and_runs(project, cli, no_display):
    scene = project.built(SPOTTERS)
    Path("c.toml").write_text("engines = 1\nsample = false\n[learning]\nrollout_steps = 256")
    assert cli("train", scene, "--config", "c.toml", "--steps", 5000, "--out", "o").code == 0
    (spec,) = Checkpoint.load(Path("o/checkpoint.safetensors")).state.behaviors
    assert str(spec).startswith("observes eye (3 x 20 x 24, bytes)")
    score = cli("eval", scene, "--model", "o/spotter.onnx", "--in-engine", "--steps", 300, "--json")
    assert score.json["mean_return"] > 0.95


@pytest.mark.skipif(not Path("/proc").exists(), reason="other systems always have a display")
def test_without_xvfb_a_camera_scene_says_how_to_install_it(project, cli, no_display, monkeypatch):
    scene = project.built(SPOTTERS)
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "Xvfb" else which(name))
    assert "apt install xvfb" in cli("train", scene).error
