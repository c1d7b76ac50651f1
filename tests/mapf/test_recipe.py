"""The experts against the real scene, and the committed configs."""

import numpy as np
import onnxruntime
import pytest

from gdgym.engine.bundled import MODELS
from gdgym.learn.advisor import Advisor
from gdgym.learn.settings import ImitationSettings
from gdgym.mapf.grid import distances_to, neighbours_of
from gdgym.mapf.recipe import EXPERTS
from gdgym.mapf.shaping import shaped_rewards
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.train import train
from inference.runtime import Case, Runtime

SMALL_WORLDS = {"size": "10", "agents": "6", "density": "0.15", "max_steps": "60"}


@pytest.mark.parametrize("name", EXPERTS)
def test_a_demonstration_replays_in_the_scene_without_a_collision(start, name):
    engine = start("mapf", arenas=4, params=SMALL_WORLDS | {"strict_masks": "true"})
    settings = ImitationSettings(expert=name, demonstrations=1, options={})
    advisor = Advisor(engine, lambda _: EXPERTS[name](settings, np.random.default_rng(0)))
    solved = ended = 0
    for _ in range(150):
        (block,), advice = engine.frame(), advisor.advice()["primal"]
        shown = advice.demonstrating
        collided = block.observations[-1][:, -3]
        assert not collided[shown].any()
        ended += block.ended
        solved += (block.terminated & shown[: block.ended]).sum()
        engine.act([np.nan_to_num(advice.actions[block.ended :])])
    assert solved >= 0.9 * ended > 100
    assert engine.tally().stats["solved"] == 0  # Only the policy's episodes are counted.


def test_progress_is_paid_and_whoever_holds_another_up_is_blamed():
    """In a corridor, 0 waits behind 1, who is on its goal. 2 steps nearer, and 3 steps away."""
    neighbours = neighbours_of(np.zeros((1, 9), bool))
    distances = distances_to(neighbours, np.int32([2, 1, 3, 6]))
    before, after = np.int32([0, 1, 5, 7]), np.int32([0, 1, 4, 8])
    rewards = shaped_rewards(neighbours, distances, before, after, 0.25, 2.0)
    assert rewards.tolist() == [0, -2, 0.25, -0.25]


def train_briefly(name, folder, changes):
    config = MODELS / "mapf" / f"{name}.toml"
    train("mapf", {"engines": 1} | changes, config, folder / "run", experts=EXPERTS)


def test_the_papers_network_trains_exports_and_agrees_in_the_engine(godot, start, tmp_path):
    quick = {"learning": {"rollout_steps": 96}, "imitation": {"options": {"seconds": 0.5}}}
    train_briefly("paper", tmp_path, quick | {"steps": 192})
    arrays = Checkpoint.load(tmp_path / "run/checkpoint.safetensors").arrays["primal"]
    moments = [v for k, v in arrays.items() if k.endswith("/exp_avg") and "_head" not in k]
    assert sum(array.size for array in moments) == pytest.approx(4.9e6, rel=0.01)
    assert all(array.any() for array in moments if array.size)  # Every layer had a gradient.

    (block,) = start("mapf", arenas=1, params={"turn": "false", "remember": "false"}).frame()
    random = np.random.default_rng(0)
    inputs = {
        "obs_window": block.observations[0][:3].reshape(3, 4, 10, 10),
        "obs_goal": block.observations[1][:3],
        "noise": np.zeros((3, 5)),
        "mask": block.masks[:3],
        "memory": random.uniform(-1, 1, (3, 1024)),
    }
    inputs = {name: array.astype("f4") for name, array in inputs.items()}
    content = (tmp_path / "run/primal.onnx").read_bytes()
    names = ["distribution", "next_memory"]
    expected = onnxruntime.InferenceSession(content).run(names, inputs)
    rows = [{name: array[row] for name, array in inputs.items()} for row in range(3)]
    outputs = Runtime(godot, tmp_path).run({"": Case(content, rows)})[""].outputs
    for name, wanted in zip(names, expected, strict=True):
        np.testing.assert_allclose([output[name] for output in outputs], wanted, atol=1e-4)


@pytest.mark.parametrize("name", ["config", "recipe"])
def test_a_config_learns_to_walk_to_the_goal(cli, tmp_path, name):
    quick = {"steps": 50_000, "arenas": 32, "learning": {"rollout_steps": 2048, "minibatches": 8}}
    train_briefly(name, tmp_path, quick | {"params": {"size": 10, "agents": 4}})
    params = [f"--param={pair}" for pair in ("size=10", "agents=2", "density=0", "max_steps=30")]
    stats = cli("eval", "mapf", "--model=run/primal.onnx", "--steps=2000", *params, "--json")
    assert stats.json["stats"]["solved"] > 0.3 * stats.json["stats"]["worlds"]  # By chance: 0.
