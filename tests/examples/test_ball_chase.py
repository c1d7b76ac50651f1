"""Ball Chase's rules, seen through its observations."""

import numpy as np
import pytest

from gdgym.engine import bundled
from gdgym.learn.model_file import ModelFile
from gdgym.learn.noise import draw_noise
from scenes import play

ARENAS = 32
MODEL = bundled.PROJECT / "examples/ball_chase/ball_chase.onnx"


def distances(block):
    return block.observations[0][:, -1] * 1000


def charge(engine, frames):
    """Heads straight for the fruit. Yields each step's change of distance, reward and end."""
    before = None
    for _ in range(frames):
        (block,) = engine.frame()
        assert block.deciding == ARENAS
        ids, first_rows = np.unique(block.ids, return_index=True)
        if before is not None:
            for agent, row in zip(ids, first_rows, strict=True):
                yield before[agent], distances(block)[row], block.rewards[row], row < block.ended
        before = dict(zip(block.deciding_ids, distances(block)[block.ended :], strict=True))
        engine.act([block.deciding_observations[0][:, -3:-1]])


@pytest.mark.parametrize(
    ("params", "per_pixel", "per_fruit", "per_wall"),
    [
        ({}, 0.01, 10, -10),
        ({"reward": "dense"}, 0.01, 0, -10),
        ({"reward": "Sparse", "wall_penalty": "2.5"}, 0, 10, -2.5),
    ],
)
def test_each_reward_has_its_stated_value(start, params, per_pixel, per_fruit, per_wall):
    engine = start("ball_chase", arenas=ARENAS, params=params)
    fruit = walls = 0
    for before, after, reward, ended in charge(engine, 100):
        rest = reward - per_wall * ended
        walls += ended
        if before < 135 and abs(after - before) > 20 and after > before:
            fruit += 1  # It was eaten, and the next is farther off. One step covers under 70 px.
            assert rest - per_fruit == pytest.approx(0, abs=70 * per_pixel + 1e-6)
        elif before >= 135:
            assert rest == pytest.approx(per_pixel * (before - after), abs=1e-3)
    stats = engine.tally().stats
    assert fruit > 50 and walls > 20
    assert stats["fruit"] == pytest.approx(fruit, rel=0.1)
    assert stats["wall_hits"] == pytest.approx(walls, abs=ARENAS / 4)


def test_velocity_closes_18_percent_of_the_gap_each_tick(start):
    steps = np.array(list(charge(start("ball_chase", arenas=ARENAS), 2)))
    speeds = 500 * (1 - 0.82 ** np.arange(1, 9))
    assert np.median(steps[:, 0] - steps[:, 1]) == pytest.approx(speeds.sum() / 60, abs=0.01)


def test_an_episode_is_truncated_after_5000_ticks(start):
    blocks = play(start("ball_chase", arenas=4), 626)
    assert [block.ended for block in blocks] == [0] * 625 + [4]
    assert not blocks[-1].terminated.any()
    assert blocks[-1].lengths.tolist() == [625] * 4


def test_an_episode_starts_at_rest_and_clear_of_walls(start):
    engine = start("ball_chase", arenas=256)
    play(engine, 12, action=1.0)
    blocks = play(engine, 3)
    restarted = blocks[0].ids[: blocks[0].ended]
    assert len(restarted) > 5
    first, later = (
        b.deciding_observations[1][np.isin(b.deciding_ids, restarted)] for b in blocks[::2]
    )
    np.testing.assert_array_equal(first, later)
    assert first.max() <= 1 - 30 / 200
    for block in blocks[1:]:  # Physics rounds a far copy's position by thousandths of a pixel.
        np.testing.assert_allclose(block.rewards[np.isin(block.ids, restarted)], 0, atol=1e-4)


@pytest.mark.parametrize(
    "how", [["--in-engine"], ["--model", MODEL]], ids=["engine", "onnxruntime"]
)
def test_the_shipped_model_scores(cli, how):
    score = cli("eval", "ball_chase", "--steps", 30000, "--seed", 4242, "--json", *how).json
    assert score["steps"] == 30000
    assert score["stats"]["fruit"] >= 95 * 30
    assert score["stats"]["wall_hits"] <= 0.5 * 30


def test_the_shipped_model_does_not_stall(start):
    model, random = ModelFile.open(MODEL), np.random.default_rng(0)
    engine = start("ball_chase", arenas=ARENAS)
    waiting, longest = np.zeros(ARENAS), 0
    for _ in range(1250):
        (block,) = engine.frame()
        waiting += 1
        waiting[block.ids[block.rewards > 5]] = 0
        longest = max(longest, waiting.max())
        noise = draw_noise(block.spec, ARENAS, random if model.card.sample else None)
        engine.act([model.decide(block.deciding_observations, block.masks, noise[:, :0], noise)[0]])
    assert longest < 150  # 20 s. A fruit usually takes 9 steps.
