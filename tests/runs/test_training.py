"""Whole runs against a real engine."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gdgym.learn.algorithms import PPO
from gdgym.learn.policy import Policy
from gdgym.learn.settings import LearningSettings, NetworkSettings
from gdgym.runs.checkpoint import Checkpoint

QUICK = {"decision_period": 1, "settle_ticks": 0, "count": 64}

# Sees a cue once. Three decisions later it is paid for repeating it in both branches.
RECALL = """
    var cue = 0
    var step = 0
    func _declare_actions(actions):
        actions.discrete(&"pick", 3)
        actions.continuous(&"lean")
    func _mask_actions(mask):
        mask.forbid(&"pick", 2)
    func _begin_episode():
        cue = randi() % 2
        step = 0
    func _observe():
        return [cue * 2 - 1 if step < SHOWN else 0, step]
    func _act(action):
        step += 1
        count(&"forbidden", float(action.choice(&"pick") == 2))
        if step == 4:
            var picked = action.choice(&"pick") == cue
            var leaned = (action.value(&"lean") > 0) == (cue == 1)
            add_reward(0.5 * int(picked) + 0.5 * int(leaned))
            end_episode()
"""


@pytest.mark.parametrize(
    ("algo", "memory", "shown", "low", "high"),
    [
        ("ppo", 0, 4, 0.97, 1),
        ("a2c", 0, 4, 0.97, 1),
        ("ppo", 8, 1, 0.95, 1),
        ("ppo", 0, 1, 0.4, 0.6),
    ],
    ids=["ppo", "a2c", "memory", "chance without memory"],
)
def test_what_is_learned_plays_in_the_engine(project, cli, algo, memory, shown, low, high):
    scene = project.agents(RECALL.replace("SHOWN", str(shown)), **QUICK)
    Path("c.toml").write_text(f"engines = 1\n[network]\nmemory = {memory}")
    options = ["--algo", algo, "--config", "c.toml", "--steps", "50k", "--out", "o"]
    assert cli("train", scene, *options).code == 0
    for how in (["--in-engine"], []):
        score = cli("eval", scene, "--model", "o/hero.onnx", "--steps", 8000, "--json", *how).json
        assert low <= score["mean_return"] <= high
        assert score["stats"] == {"forbidden": 0}


@pytest.mark.parametrize(("ending", "value"), [("truncate_episode", 5.0), ("end_episode", 1.0)])
def test_time_outs_bootstrap_and_terminations_do_not(project, cli, ending, value):
    """Every episode is one step that pays 1. With gamma 0.8, going on for ever is worth 5."""
    scene = project.agents(f"func _act(_action):\n    add_reward(1)\n    {ending}()", **QUICK)
    Path("c.toml").write_text("engines = 1\n[learning]\ngamma = 0.8\nrollout_steps = 256")
    assert cli("train", scene, "--config", "c.toml", "--steps", "20k", "--out", "o").code == 0
    saved = Checkpoint.load(Path("o/checkpoint.safetensors"))
    policy = Policy(saved.state.behaviors[0], NetworkSettings(), 0)
    PPO(policy, LearningSettings().completed("ppo", 1), 0).load_arrays(saved.arrays["hero"])
    features, _ = policy.features([torch.tensor([[[0.5]]])], torch.zeros(1, 0))
    learned = policy.value_normalizer.restore(policy.values(features)).item()
    assert learned == pytest.approx(value, abs=0.15)


@pytest.mark.parametrize("algo", ["ppo", "a2c"])
def test_the_same_seed_gives_the_same_weights(cli, algo):
    def weights(seed, out):
        options = ["--steps", "12k", "--engines", 2, "--arenas", 16, "--algo", algo]
        assert cli("train", "ball_chase", *options, "--seed", seed, "--out", out).code == 0
        return Path(out, "ball_chase.onnx").read_bytes()

    assert weights(3, "a") == weights(3, "b") != weights(4, "c")


def test_a_run_writes_its_files_and_never_over_an_earlier_one(project, cli):
    scene = project.agents(RECALL.replace("SHOWN", "4"), behavior_name="héros à moi", **QUICK)
    command = ["train", scene, "--steps", 9000, "--json"]
    outcome = cli(*command)
    folder = Path(outcome.json["folder"])
    assert "100% 9," in outcome.err and "steps/s" in outcome.err and "\r" not in outcome.err
    summary = json.loads((folder / "summary.json").read_bytes())
    assert summary == outcome.json
    assert summary["steps_per_second"] == summary["steps"] / summary["seconds"]
    assert summary["behaviors"]["héros à moi"]["trial_returns"].keys() == {"sampled", "best"}
    assert (folder / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    board = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert 0.4 < board.Scalars("héros à moi/return")[-1].value <= 1

    model = (folder / "héros à moi.onnx").read_bytes()
    assert "holds an earlier run" in cli(*command, "--out", folder).error
    assert cli(*command, "--seed", 1).json["folder"] == f"{folder}_2"
    assert (folder / "héros à moi.onnx").read_bytes() == model


def test_resuming_goes_on_from_the_checkpoint(project, cli):
    scene = project.agents(RECALL.replace("SHOWN", "4"), **QUICK)
    cli("train", scene, "--steps", "40k", "--engines", 1, "--out", "o")
    before = Checkpoint.load(Path("o/checkpoint.safetensors"))
    assert "already done 40,000 steps" in cli("train", scene, "--out", "o", "--resume").error
    summary = cli("train", scene, "--steps", 42048, "--out", "o", "--resume", "--json").json
    assert summary["steps"] == 42048
    assert summary["behaviors"]["hero"]["mean_return"] > 0.9
    after = Checkpoint.load(Path("o/checkpoint.safetensors"))
    counts = [c.arrays["hero"]["optimizer/action_head.bias/step"] for c in (before, after)]
    assert np.diff(counts) == 3 * 4

    files = {path: path.read_bytes() for path in Path("o").glob("[!.]*.*")}
    assert (
        "but its policy"
        in cli("train", project.agents(), "--out", "o", "--resume", "--steps", "1M").error
    )
    assert all(path.read_bytes() == content for path, content in files.items())


def test_a_time_limit_is_kept(project, cli):
    scene = project.agents(**QUICK)
    summary = cli("train", scene, "--seconds", 5, "--out", "o", "--json").json
    assert 1.25 < summary["seconds"] < 8
    assert json.loads(Path("o/progress.json").read_bytes())["fraction"] == 1
    assert "has already done" in cli("train", scene, "--out", "o", "--resume").error


def test_a_model_must_fit_the_scene(project, cli):
    cli("train", project.agents(**QUICK), "--steps", 500, "--out", "o")
    changed = project.agents("func _observe():\n    return [1, 2]")
    for how in (["--in-engine"], []):
        error = cli("eval", changed, "--model", "o/hero.onnx", *how).error
        assert "observes observe (2)" in error and "observes observe (1)" in error
        error = cli("eval", "ball_chase", "--model", "o/hero.onnx", "--steps", 100, *how).error
        assert 'is for the behavior "hero", but the scene has: ball_chase' in error
