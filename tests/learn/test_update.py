import threading

import numpy as np
import torch

from gdgym.learn.algorithms import A2C
from gdgym.learn.collector import Collector
from gdgym.learn.policy import Policy
from gdgym.learn.settings import LearningSettings, NetworkSettings


def test_an_extra_loss_is_learned_and_the_global_generators_are_not_used(project, start):
    """There is no reward. The extra loss alone teaches the policy to echo its observation."""
    engine = start(project.agents(count=32, decision_period=1))
    policy = Policy(engine.frame()[0].spec, NetworkSettings(), 0)
    collector = Collector([engine], lambda _: policy, np.random.default_rng(0), threading.Event())
    learner = A2C(policy, LearningSettings().completed("a2c", 32), 0)

    def echo(_, rollout, batch):
        wanted = torch.from_numpy(rollout.observations[0])[batch.rows]
        return 100 * (batch.outputs - wanted).square().mean()

    learner.extra_losses["echo"] = echo
    before = torch.get_rng_state()
    losses = [learner.update(collector.collect(128).rollouts["hero"], 0)["echo"] for _ in range(60)]
    assert losses[-1] < losses[0] / 30
    assert torch.equal(before, torch.get_rng_state())
