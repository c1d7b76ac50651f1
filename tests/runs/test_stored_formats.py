"""Files that gdgym 0.1.0 wrote, in a short self-play run of tic_tac_toe with a memory."""

import shutil
from pathlib import Path

import onnx
import pytest

from gdgym.learn.export import export_policy
from gdgym.learn.policy import Policy
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.config import TrainConfig

STORED = Path(__file__).parent / "stored"


def test_a_stored_checkpoint_gives_the_model_that_was_stored_with_it():
    checkpoint = Checkpoint.load(STORED / "format_1.safetensors")
    (spec,) = checkpoint.state.behaviors
    policy = Policy(spec, TrainConfig(**checkpoint.state.config).network, 0)
    policy.load_arrays(checkpoint.arrays[spec.name], "policy/")
    exported = onnx.load_from_string(export_policy(policy, sample=True))
    assert exported.graph == onnx.load(STORED / "format_1.onnx").graph


def test_a_stored_checkpoint_resumes(cli, tmp_path):
    shutil.copy(STORED / "format_1.safetensors", tmp_path / "checkpoint.safetensors")
    arguments = ["--resume", "--out", tmp_path, "--steps", 4000, "--json"]
    assert cli("train", "tic_tac_toe", *arguments).json["steps"] >= 4000
    before = Checkpoint.load(STORED / "format_1.safetensors").arrays["tic_tac_toe"]
    after = Checkpoint.load(tmp_path / "checkpoint.safetensors").arrays["tic_tac_toe"]
    assert after.keys() == before.keys()
    assert after["optimizer/action_head.bias/step"] > before["optimizer/action_head.bias/step"] > 0


@pytest.mark.parametrize("runtime", [[], ["--in-engine"]])
def test_a_stored_model_plays(cli, runtime):
    model = ["--model", STORED / "format_1.onnx", *runtime]
    score = cli("eval", "tic_tac_toe", *model, "--steps", 200, "--json").json
    assert score["episodes"] > 15 and score["by_heuristic"] == []
