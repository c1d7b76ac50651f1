"""Runs the examples of docs/python.md as they are written, with fewer steps."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

import gdgym

PAGE = Path(__file__).parents[2] / "docs/python.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def run_example(word, steps=0):
    (source,) = (example for example in EXAMPLES if word in example)
    assert len(source.strip().splitlines()) <= 10
    source = re.sub(r"\d+(_000)+", str(steps), source)
    names = {}
    exec(source.replace("learning_rate=", "seed=1, learning_rate="), names)
    return names


@pytest.fixture
def threads():
    """Sets torch's thread count for this test."""
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def test_ppo_learns_and_its_export_plays_in_the_game(cli, threads):
    threads(1)
    run_example("= PPO(", 100_000)
    score = cli(
        "eval", "ball_chase", "--model=ball_chase.onnx", "--in-engine", "--steps=3000", "--json"
    )
    assert score.json["stats"]["fruit"] > 20


def test_maskable_ppo_learns_and_its_export_plays_in_the_game(cli, threads):
    pytest.importorskip("sb3_contrib")
    threads(1)
    run_example("= MaskablePPO(", 15_000)
    options = "--model=chaser.onnx --param=runners=random --in-engine --steps=4000 --json"
    score = cli("eval", "tag_3d", *options.split())
    assert score.json["stats"]["catches"] > 12  # Random chasers make about 2.


def test_the_turn_based_example_plays_a_game_out():
    pytest.importorskip("pettingzoo")
    names = run_example("AECEnv")
    assert names["terminated"] and names["env"].agents == []


def test_training_from_a_thread_returns_the_summary_and_keeps_the_thread_count(
    tmp_path, monkeypatch, threads
):
    monkeypatch.chdir(tmp_path)
    threads(3)
    with ThreadPoolExecutor() as pool:
        summary = pool.submit(run_example, "gdgym.train", 1000).result()["summary"]
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3
    folder = Path(summary.folder)
    assert summary.steps >= 1000 and summary.config["seed"] == 1
    assert json.loads((folder / "summary.json").read_bytes())["steps"] == summary.steps
    assert (folder / "ball_chase.onnx").is_file()
    with pytest.raises(gdgym.GdgymError, match='Did you mean "steps"'):
        gdgym.train("ball_chase", step=1)
