"""The saves that a run keeps, and what can be done with them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from gdgym.learn.model_file import ModelFile
from gdgym.runs import trainer
from gdgym.runs.checkpoint import Checkpoint
from trainers import Trainer, saved_state

QUICK = {"decision_period": 1, "settle_ticks": 0, "count": 64}
LEANS = """
    func _act(action):
        add_reward(signf(action.value(&"move")) + EXTRA)
        end_episode()
"""


def leaner(project, extra="0", **properties):
    return project.agents(LEANS.replace("EXTRA", extra), **QUICK | properties)


def train(cli, scene, steps, *options, out="o"):
    return cli("train", scene, "--engines", 1, "--steps", steps, "--out", out, "--json", *options)


def score(cli, scene, model):
    return cli("eval", scene, "--model", model, "--steps", 1000, "--json").json["mean_return"]


def test_the_best_and_the_last_few_are_kept(project, cli, monkeypatch):
    monkeypatch.setattr(trainer, "SAVE_SECONDS", 0)
    scene = leaner(project, "(0 if Engine.get_physics_frames() < 100 else -5)")
    outcome = train(cli, scene, 10 * 2048)
    best = outcome.json["behaviors"]["hero"]["best"]
    assert best["score"] > outcome.json["behaviors"]["hero"]["mean_return"] + 3
    saves = sorted(Path("o/checkpoints").iterdir())
    assert [saved_state(save).steps for save in saves] == [best["steps"], 16384, 18432, 20480]
    assert Path("o/best/hero.onnx").read_bytes() == (saves[0] / "hero.onnx").read_bytes()
    assert Path("o/hero.onnx").read_bytes() == (saves[-1] / "hero.onnx").read_bytes()


def test_a_resume_falls_back_past_damage(project, cli):
    scene = leaner(project)
    train(cli, scene, 2048)
    train(cli, scene, 4096, "--resume")
    latest, copy = Path("o/checkpoint.safetensors"), max(Path("o/checkpoints").glob("*/*.safet*"))
    content = latest.read_bytes()
    latest.write_bytes(content[: len(content) // 2])
    copy.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    outcome = train(cli, scene, 6144, "--resume")
    assert outcome.err.count("is damaged") == 2 and "from step 2,048" in outcome.err
    assert saved_state("o").steps == 6144

    for path in Path("o").rglob("*.safetensors"):
        path.write_bytes(b"")
    assert "Every checkpoint in o is damaged" in train(cli, scene, 9000, "--resume").error


def test_a_resume_takes_a_save_that_a_kill_kept_from_the_top(project, cli):
    scene = leaner(project)
    train(cli, scene, 4096)
    shutil.copy(min(Path("o/checkpoints").glob("*/*.safetensors")), "o")
    assert "already done 4,096 steps" in train(cli, scene, 4096, "--resume").error


def test_a_save_with_no_new_episode_is_never_the_best(project, cli, monkeypatch):
    monkeypatch.setattr(trainer, "SAVE_SECONDS", 0)
    script = """
        func _act(_action):
            add_reward(1)
            if Engine.get_physics_frames() < 20:
                end_episode()
    """
    summary = train(cli, project.agents(script, **QUICK), 8192).json
    assert summary["behaviors"]["hero"]["best"]["steps"] == 2048


def test_a_return_that_overflows_spoils_no_checkpoint(project, cli):
    script = """
        func _act(_action):
            add_reward(3e38 if Engine.get_physics_frames() in [40, 41] else 0.0)
    """
    assert train(cli, project.agents(script, max_episode_ticks=50, **QUICK), 8192).code == 0
    assert saved_state("o").steps == 8192


def test_a_newer_format_is_not_taken_for_damage(project, cli):
    Path("o").mkdir()
    metadata = {"gdgym": json.dumps({"format": 2})}
    safetensors.numpy.save_file({"a": np.zeros(1)}, "o/checkpoint.safetensors", metadata)
    assert "comes from a newer gdgym" in cli("export", "o").error


@pytest.mark.parametrize(("when", "survives"), [("== 50", True), (">= 0", False)])
def test_a_diverging_update_is_undone(project, cli, when, survives):
    scene = leaner(project)
    train(cli, scene, "16k")
    huge = leaner(project, f"(3e38 * randf() if Engine.get_physics_frames() {when} else 0.0)")
    outcome = train(cli, huge, "32k", "--resume")
    assert "diverged, so it is back at its last save" in outcome.err
    assert outcome.code == 0 if survives else "Lower the learning rate" in outcome.error
    arrays = Checkpoint.load(Path("o/checkpoint.safetensors")).arrays["hero"]
    assert all(np.abs(array).max(initial=0) < 1e9 for array in arrays.values())
    assert score(cli, scene, "o/hero.onnx") > 0.9


def test_a_new_run_begins_with_old_weights(project, cli):
    Path("c.toml").write_text("[network]\nhidden = [24]")
    train(cli, leaner(project), "16k", "--config", "c.toml")
    slower = leaner(project, decision_period=2)
    summary = train(cli, slower, 2048, "--init-from", "o", out="new").json
    assert summary["steps"] == 2048 and summary["behaviors"]["hero"]["mean_return"] > 0.8
    assert ModelFile.open(Path("new/hero.onnx")).card.behavior.period == 2

    Path("c.toml").write_text("[network]\nhidden = [32]")
    for scene, options, words in [
        (slower, ["--config", "c.toml"], "cannot change its [network]"),
        (leaner(project, behavior_name="other"), [], "has weights for hero"),
        (project.agents("func _observe():\n    return [1, 2]"), [], "but its policy"),
    ]:
        assert words in train(cli, scene, 2048, "--init-from", "o", *options, out="bad").error
        assert not Path("bad").exists()


def test_export_makes_the_same_model_again(project, cli):
    Path("c.toml").write_text("sample = false")
    train(cli, leaner(project), 2048, "--config", "c.toml")
    shutil.move("o/hero.onnx", "before.onnx")
    assert cli("export", "o", "--json").json["behaviors"]["hero"]["sample"] is False
    assert Path("o/hero.onnx").read_bytes() == Path("before.onnx").read_bytes()
    assert cli("export", "o/checkpoint.safetensors", "--sample", "--out", "else").code == 0
    assert ModelFile.open(Path("else/hero.onnx")).card.sample
    assert "has no checkpoint" in cli("export", "else").error
    assert "is no checkpoint" in cli("export", "before.onnx").error


def test_two_trainers_cannot_share_a_folder(project, cli):
    scene = leaner(project)
    with Trainer(scene, "--engines", 1, "--seconds", 200) as first:
        first.wait_for_steps()
        assert "Another trainer is using o" in train(cli, scene, "1M", "--resume").error
