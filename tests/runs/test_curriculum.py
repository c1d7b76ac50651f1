"""Lessons and randomised parameters."""

from pathlib import Path

import numpy as np
import pytest

from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.config import TrainConfig
from scenes import play

# Is paid the parameter, which it reads only once.
PAID = """
    var pay = RLParams.get_float("pay", 0.0)
    func _act(_action):
        add_reward(pay)
        end_episode()
"""
QUICK = {"decision_period": 1, "settle_ticks": 0, "count": 32}
LESSONS = """
engines = 1
sample = true
[learning]
rollout_steps = 256
[[curriculum]]
params = { pay = 1 }
until_return = 1
[[curriculum]]
params = { pay = 2 }
until_return = 99
until_progress = 0.9
[[curriculum]]
params = { pay = 3 }
"""


def test_lessons_advance_and_a_resumed_run_keeps_its_lesson(project, cli):
    scene = project.agents(PAID, **QUICK)

    def train(lessons, *options):
        Path("c.toml").write_text(lessons)
        summary = cli("train", scene, "--config", "c.toml", "--out", "o", "--json", *options).json
        return summary["lesson"], summary["behaviors"]["hero"]["mean_return"]

    assert train(LESSONS.replace("until_progress = 0.9", ""), "--steps", 2048) == (2, 2)
    assert Checkpoint.load(Path("o/checkpoint.safetensors")).state.lesson == 1
    assert train(LESSONS.replace("until_progress = 0.9", ""), "--resume", "--steps", 2304) == (2, 2)
    assert train(LESSONS, "--resume", "--steps", 10240) == (3, 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pay = 3", "paye = 3", 'Lesson 3 sets "paye", which the scene never reads. Did you mean'),
        ("until_return = 1\n", "", "lesson 1 never ends"),
        ("until_return = 1\n", "until_retrun = 1\n", 'Did you mean "until_return"'),
        ("until_return = 1\n", 'until_return = 1\nbehavior = "heroe"\n', 'Did you mean "hero"?'),
        ("pay = 1", "pay = { min = 2, max = 1 }", "min must not be above max"),
    ],
)
def test_a_bad_lesson_is_refused_before_training(project, cli, old, new, message):
    Path("c.toml").write_text(LESSONS.replace(old, new))
    assert message in cli("train", project.agents(PAID, **QUICK), "--config", "c.toml").error


def test_a_randomised_parameter_is_drawn_at_each_read(project, start):
    script = """
        func _observe():
            var kind = RLParams.get_string("kind", "a", ["a", "b", "c"])
            return [RLParams.get_float("x", 0), RLParams.get_int("n", 0), "abc".find(kind)]
    """
    params = {"x": {"min": -1, "max": 3}, "n": {"min": 2, "max": 4}, "kind": ["b", "c"]}
    engine = start(project.agents(script, **QUICK), **TrainConfig(params=params).launch())
    x, n, kind = np.concatenate([block.observations[0] for block in play(engine, 50)]).T
    assert (x.min(), x.mean(), x.max()) == pytest.approx((-1, 1, 3), abs=0.1)
    assert (set(n), set(kind)) == ({2, 3, 4}, {1, 2})
