"""The shipped policy against every line of play, on the real board."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from gdgym.engine import bundled
from gdgym.engine.importing import import_if_needed
from shipping import output_of


def search(godot, folder, model):
    """Returns wins, draws and losses of the policy as X, and as O."""
    shutil.copytree(bundled.PROJECT, folder, ignore=shutil.ignore_patterns(".godot"))
    import_if_needed(godot, folder)
    script = Path(__file__).with_name("search_tic_tac_toe.gd")
    (results,), errors = output_of(
        godot, "--path", folder, "-s", script, frames=10**6, after=[model]
    )
    assert errors == []
    return results


def test_the_shipped_policy_never_loses(godot, tmp_path):
    model = os.environ.get("MODEL", bundled.MODELS / "tic_tac_toe/tic_tac_toe.onnx")
    as_x, as_o = search(godot, tmp_path / "project", model)
    print(as_x, as_o)
    assert as_x["losses"] == as_o["losses"] == 0
    assert as_x["wins"] > 50 and as_o["wins"] > 200 and as_o["draws"] > 0


@pytest.mark.parametrize(("params", "loss"), [({}, -1), ({"loss_reward": "0"}, 0)])
def test_turns_masks_and_rewards(start, params, loss):
    engine = start("tic_tac_toe", arenas=1, params=params)
    taken = []
    for turn, cell in enumerate([0, 3, 1, 4, 2]):
        (block,) = engine.frame()
        assert block.sides.tolist() == [turn % 2]
        assert np.flatnonzero(block.masks[0] == 0).tolist() == sorted(taken)
        mine, theirs = block.observations[0].reshape(2, 9)
        assert np.flatnonzero(mine).tolist() == sorted(taken[turn % 2 :: 2])
        assert np.flatnonzero(theirs).tolist() == sorted(taken[1 - turn % 2 :: 2])
        engine.act([np.array([[cell]])])
        taken.append(cell)
    (block,) = engine.frame()
    assert (block.sides.tolist(), block.rewards.tolist()) == ([0, 1, 0], [1, loss, 0])
    assert block.terminated.tolist() == [True, True]
    assert engine.tally().stats == {"x_wins": 1, "o_wins": 0, "draws": 0}
