"""What training on Ray needs, that needs no Ray running."""

import os
import sys

import numpy as np
import pytest

from gdgym.engine.game import Game, prepare_game
from gdgym.errors import GdgymError
from gdgym.learn.collector import Harvest, Outcomes
from gdgym.learn.rollout import Rollout
from gdgym.runs.cluster import parcel
from gdgym.runs.cluster.merging import merge_harvests
from gdgym.runs.cluster.shares import share_out


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GDGYM_CACHE", str(tmp_path / "cache"))


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def test_a_project_travels_whole_but_for_runs_and_hidden_files(tmp_path, monkeypatch):
    needed = ["project.godot", "é/a.tscn", "maps/.gdignore", "maps/1.txt", "old/hero.onnx"]
    others = [".git/HEAD", ".godot/x", "runs/.gdignore", "runs/a/b", "old/checkpoint.safetensors"]
    folder = tmp_path / "game"
    write(folder, *needed, *others)
    (folder / ".gitignore").write_text("*")
    game = Game("a", ("godot",), scene="res://é/a.tscn", project=folder)
    packed, files = parcel.pack(game)
    assert sorted(files) == sorted(needed)
    assert packed.unpack(lambda: files).read_text() == "é/a.tscn"
    assert packed.unpack(lambda: pytest.fail("fetched twice")).exists()

    (folder / "maps/1.txt").write_text("changed" * 100)
    assert parcel.pack(game)[0].digest != packed.digest
    monkeypatch.setattr(parcel, "MAX_BYTES", 500)
    with pytest.raises(GdgymError, match="maps takes"):
        parcel.pack(game)


def test_an_export_travels_without_its_neighbours_and_can_be_run(tmp_path):
    write(tmp_path, "game.x86_64", "game.pck", "libextra.so", "taxes.pdf", "photos/a.png")
    packed, files = parcel.pack(prepare_game(str(tmp_path / "game.x86_64")))
    assert sorted(files) == ["game.pck", "game.x86_64", "libextra.so"]
    assert os.access(packed.unpack(lambda: files), os.X_OK)


def test_no_trajectory_runs_on_into_another_workers():
    def harvest(reward):
        rows, column = np.zeros(2, np.int64), np.full(2, reward, "f4")
        rollout = Rollout(rows, rows, *[column] * 6, [column], {"label": column})
        return Harvest([], {"a": rollout}, {"a": Outcomes(2, [reward], [1])}, {"hits": 3}, {})

    merged = merge_harvests([harvest(1), harvest(2)])
    rollout = merged.rollouts["a"]
    assert rollout.is_step.tolist() == [True, False, True, False]
    for column in (rollout.rewards, rollout.observations[0], rollout.labels["label"]):
        assert column.tolist() == [1, 1, 2, 2]
    assert (merged.steps, merged.outcomes["a"].returns, merged.stats) == (4, [1, 2], {"hits": 6})


def test_shares_follow_speed_and_too_many_agents_stand_by():
    assert share_out(6000, 999, [10] * 3, [300.0, 100.0, None]) == [2995, 995, 1995]
    assert share_out(1600, 200, [100] * 3, [None] * 3) == [750, 750, 0]
    assert share_out(16, 2, [100] * 2, [None] * 2) == [1, 0]


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setitem(sys.modules, "optuna", None)
    monkeypatch.delenv("GDGYM_CACHE")
    assert '"ray" extra' in cli("train", "ball_chase", "--ray", "nonsense").error
    assert '"tune" extra' in cli("tune", "ball_chase").error
    assert "GAME" in cli("train", "--ray", "nonsense").error
