"""Searching for settings, against a real engine."""

import tomllib
from pathlib import Path

import pytest

from gdgym.errors import DivergedError
from gdgym.runs.scoring import Goal
from gdgym.runs.search import Plan, Search
from gdgym.runs.space import DEFAULT_SPACE
from gdgym.runs.summary import BehaviorProgress, Progress, Summary

QUICK = {"decision_period": 1, "settle_ticks": 0, "count": 32}
PICK = """
    func _declare_actions(actions):
        actions.discrete(&"pick", 2)
    func _act(action):
        add_reward(action.choice(&"pick"))
        count(&"misses", 1 - action.choice(&"pick"))
        end_episode()
"""
CONFIG = """
sample = true
steps = 64
[learning]
rollout_steps = 256
learning_rate = 1e-9
[tune]
learning.learning_rate = { min = 0.005, max = 0.02, log = true }
network.hidden = [[8], [16, 16]]
"""


def test_a_search_finds_better_settings_that_train_takes(project, cli):
    scene = project.agents(PICK, **QUICK)
    Path("c.toml").write_text(CONFIG)
    options = ["--config", "c.toml", "--steps", "4k", "--score", "misses", "--minimize"]
    search = ["tune", scene, "--engines", 1, "--out", "o"]
    assert "It changed no setting" in cli(*search, *options, "--trials", 1).out
    assert "add --resume" in cli(*search, *options).error
    assert "cannot change" in cli(*search, "--resume", "--steps", "9k").error

    found = cli(*search, "--resume", "--trials", 2, "--json").json
    assert found["trials"] == {"complete": 2}
    assert found["score"] < 100 < 400 < found["untuned_score"] < 600
    best = tomllib.loads(Path(found["config"]).read_text())
    assert best["steps"] == 64 and best["learning"]["learning_rate"] >= 0.005
    trained = cli("train", scene, "--config", found["config"], "--engines", 1, "--json").json
    assert trained["config"]["network"]["hidden"] == found["settings"]["network"]["hidden"]


def test_a_broken_scene_stops_the_search(project, cli):
    scene = project.agents("func _act(_action):\n    get_node_or_null('none').free()", **QUICK)
    outcome = cli("tune", scene, "--engines", 1, "--out", "o")
    assert "null" in outcome.error and not Path("o/trial_2").exists()


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("learning.gama = [0.9]", 'Did you mean "gamma"'),
        ("learning.gamma = { min = 0.5, max = 2.0 }", "learning.gamma is 2.0"),
        ("learning.gamma = 0.9", "Give a list of choices"),
        ("learning.gamma = { min = 0, max = 1, log = true }", "above 0 with log"),
        ("learning.epochs = [1]\n[self_play]", "Give --score"),
    ],
)
def test_a_wrong_space_is_refused_before_any_trial(cli, line, error):
    Path("c.toml").write_text(f"[tune]\n{line}")
    assert error in cli("tune", "ball_chase", "--config", "c.toml").error
    assert not Path("runs").exists()


def test_poor_trials_are_pruned_diverged_ones_fail_and_interrupted_ones_do_not_count(tmp_path):
    def trial(mean_return, ending=None):
        def train(_config, _folder, report):
            own = BehaviorProgress(mean_return=mean_return, mean_length=1)
            report(Progress.model_construct(fraction=0.5, behaviors={"hero": own}))
            if ending:
                raise ending
            return Summary.model_construct(interrupted=False)

        return Search(tmp_path).run_trial(train, lambda _: mean_return)

    Search(tmp_path).plan = Plan(settings={}, space=DEFAULT_SPACE, budget={}, goal=Goal())
    for mean_return in (4, 6, 5):
        trial(mean_return)
    assert "given up" in trial(1)
    assert "diverged" in trial(9, DivergedError)
    with pytest.raises(KeyboardInterrupt):
        trial(9, KeyboardInterrupt)
    found = Search(tmp_path).conclude(interrupted=True)
    assert found.trials == {"complete": 3, "pruned": 1, "failed": 1}
    assert (found.score, found.untuned_score, Path(found.run).name) == (6, 4, "trial_2")
