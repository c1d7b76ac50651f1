"""A learner on a second device gets the CPU's weights, and nothing else meets that device."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from gdgym.learn.algorithms import Learner
from gdgym.runs.checkpoint import Checkpoint

OTHER_DEVICE = Path(__file__).with_name("other_device.py")
AGENT = """
    var cue = 0
    func _declare_actions(actions):
        actions.discrete(&"pick", 3)
        actions.continuous(&"lean")
    func _observe():
        cue = randi() % 2
        return [cue]
    func _mask_actions(mask):
        if cue == 1:
            mask.forbid(&"pick", 2)
    func _add_training_labels(labels):
        labels.add(&"expert", PackedFloat32Array([cue, cue - 0.5]))
        labels.add(&"cued", PackedByteArray([cue]))
    func _act(action):
        add_reward(action.value(&"lean"))
        if randf() < 0.2:
            end_episode()
"""
IMAGE = """
    extends RLSensor
    func get_shape() -> PackedInt32Array:
        return [1, 8, 8]
    func read():
        return PackedByteArray(range(64).map(func(_i): return randi() % 256))
"""
EVERYTHING = """
engines = 1
[network]
memory = 8
memory_type = "lstm"
[learning]
rollout_steps = 128
epochs = 1
minibatches = 2
validity_coef = 1
label_coefs = {cued = 1}
[imitation]
expert = "label"
[self_play]
snapshot_steps = 100
latest_share = 0
"""


def on_other_device(*arguments):
    """Returns how often the device ran each operator."""
    command = [sys.executable, OTHER_DEVICE, *map(str, arguments), "--device", "other"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def stored(folder):
    return Checkpoint.load(Path(folder, "checkpoint.safetensors"))


def test_a_run_moves_between_devices_and_learns_what_the_cpu_does(project, cli):
    agent, image = project.agent_script(AGENT), project.script(IMAGE)
    nodes = [("Main", "Node2D", {})]
    for index in range(8):
        properties = {"script": agent, "behavior_name": "hero", "side": index % 2}
        nodes += [(f"A{index}", "Node", properties), (f"A{index}/Eye", "Node", {"script": image})]
    Path("c.toml").write_text(EVERYTHING)
    train = ["train", project.scene(*nodes), "--config", "c.toml"]
    assert cli(*train, "--out", "cpu", "--steps", 256).code == 0
    shutil.copytree("cpu", "other")

    assert cli(*train, "--out", "cpu", "--steps", 768, "--resume").code == 0
    calls = on_other_device(*train, "--out", "other", "--steps", 768, "--resume")
    assert {"lstm", "convolution_backward", "scatter_", "_fused_adam_"} <= calls.keys()
    wanted, found = (stored(folder).arrays["hero"] for folder in ("cpu", "other"))
    assert found.keys() == wanted.keys() and any(name.startswith("pool/3/") for name in found)
    for name, array in wanted.items():
        np.testing.assert_allclose(found[name], array, rtol=1e-3, atol=1e-4, err_msg=name)

    # This process does not have the device.
    assert cli(*train, "--out", "other", "--steps", 900, "--resume").code == 0


@pytest.mark.parametrize("name", ["cuda:99", "gpu", "meta", "hpu", ""])
def test_a_device_that_is_not_there_is_refused(project, cli, name):
    error = cli("train", project.agents(), "--engines", 1, "--device", name, "--out", "o").error
    assert f'"{name}" cannot be used' in error and "is here: cpu" in error
    assert error.count("\n") == 1 and not Path("o").exists()


def test_running_out_of_memory_is_explained_and_the_work_kept(project, cli, monkeypatch):
    prepare, updates = Learner._prepare, []

    def fail_third(learner, rollout):
        updates.append(rollout)
        if len(updates) == 3:
            raise torch.OutOfMemoryError
        return prepare(learner, rollout)

    monkeypatch.setattr(Learner, "_prepare", fail_third)
    scene = project.agents(count=16)
    error = cli("train", scene, "--engines", 1, "--algo", "a2c", "--out", "o").error
    assert "out of memory" in error and stored("o").state.steps == 128
