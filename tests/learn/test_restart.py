"""What a collector makes of an engine that is restarted under it."""

import threading

import numpy as np

from gdgym.engine.game import prepare_game
from gdgym.engine.restarting import RestartingEngine
from gdgym.learn.collector import Collector
from gdgym.learn.policy import Policy
from gdgym.learn.rollout import Row
from gdgym.learn.settings import NetworkSettings

COUNTS = """
    var step = 0
    func _observe():
        return [step]
    func _act(_action):
        step += 1
        count(&"acts")
        if step == 10:
            OS.kill(OS.get_process_id())
"""


def test_no_step_leads_from_one_life_into_the_next(project, godot):
    game = prepare_game(str(project.agents(COUNTS, count=2)), godot)
    with RestartingEngine(game, {"seed": 1}, 0, 60, 60) as engine:
        collector = Collector(
            [engine],
            lambda spec: Policy(spec, NetworkSettings(memory=4), 0),
            np.random.default_rng(0),
            threading.Event(),
        )
        harvests = [collector.collect(2 * 7) for _ in range(4)]
        assert engine.restarts == 2
    for harvest in harvests:
        rollout = harvest.rollouts["hero"]
        seen, steps = rollout.observations[0][:, 0], np.flatnonzero(rollout.is_step)
        assert (seen[steps + 1] == seen[steps] + 1).all() and len(steps) >= 2 * 6
        assert not (rollout.kinds == Row.TERMINATED).any()
        assert not rollout.states[seen == 0].any() and rollout.states[seen > 1].all()
        assert len(seen) == 2 * 8 and harvest.stats["acts"] > 0
