import threading
from pathlib import Path

import numpy as np
import torch

from gdgym.learn.collector import Collector
from gdgym.learn.matches import Match
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings
from gdgym.runs.checkpoint import Checkpoint


def always(spec, order):
    """Takes the first free cell in this order."""
    policy = Policy(spec, NetworkSettings(hidden=[]), 0)
    with torch.no_grad():
        policy.action_head.bias[order] = -100.0 * torch.arange(9)
    return policy


def test_only_the_learning_side_is_learned_from_and_scored(start):
    engine = start("tic_tac_toe", arenas=4)
    spec = engine.frame()[0].spec
    ours, theirs = always(spec, [3, 4, 5, 6, 7, 8, 0, 1, 2]), always(spec, list(range(9)))
    collector = Collector([engine], lambda _: ours, np.random.default_rng(0), threading.Event())
    match = Match(1, {spec.name: theirs})
    harvest = collector.collect(4 * 5 * 3, [match])
    rollout = harvest.rollouts[spec.name]
    assert rollout.actions[rollout.is_step, 0].tolist() == [3, 4] * 12
    assert harvest.outcomes[spec.name].returns == [-1] * 12
    assert (harvest.records[match].games, harvest.records[match].score) == (12, 0)


def test_an_agent_keeps_its_policy_to_the_end_of_its_episode(start):
    engine = start("tic_tac_toe", arenas=1)
    spec = engine.frame()[0].spec
    ours, theirs = always(spec, [3, 4, 5, 6, 7, 8, 0, 1, 2]), always(spec, list(range(9)))
    collector = Collector([engine], lambda _: ours, np.random.default_rng(0), threading.Event())
    first = Match(1, {spec.name: theirs})
    collector.collect(2, [first])
    records = collector.collect(3, [Match(0, {spec.name: ours})]).records
    assert [(match, record.score) for match, record in records.items()] == [(first, 0)]


def test_the_rating_rises_and_the_pool_survives_a_resume(cli):
    self_play = "[self_play]\nsnapshot_steps = 20000\npool_size = 3\nlatest_share = 0.2"
    Path("c.toml").write_text(f"engines = 1\narenas = 128\n{self_play}")
    options = ["train", "tic_tac_toe", "--out", "o", "--json"]
    assert cli(*options, "--config", "c.toml", "--steps", "120k").json["elo"] > 1280
    before = Checkpoint.load(Path("o/checkpoint.safetensors"))
    assert len(before.state.league.pool_ratings) == 3
    assert len(before.state.curves["run/Elo"]) > 10

    Path("c.toml").write_text("[self_play]\nsnapshot_steps = 1000000")
    assert cli(*options, "--config", "c.toml", "--steps", "125k", "--resume").code == 0
    after = Checkpoint.load(Path("o/checkpoint.safetensors"))
    assert after.state.league.pool_ratings == before.state.league.pool_ratings
    for name, array in before.arrays["tic_tac_toe"].items():
        if name.startswith("pool/"):
            np.testing.assert_array_equal(array, after.arrays["tic_tac_toe"][name])


def test_self_play_needs_two_sides(project, cli):
    Path("c.toml").write_text("[self_play]")
    assert "two sides" in cli("train", project.agents(count=2), "--config", "c.toml").error
