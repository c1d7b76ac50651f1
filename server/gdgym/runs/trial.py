"""Finds out whether each trained policy does better sampling, or taking its best action."""

import threading
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from gdgym.engine.engine import Engine
from gdgym.learn.collector import Collector
from gdgym.learn.policy import Policy
from gdgym.learn.rollout import Rollout
from gdgym.runs.config import TrainConfig
from gdgym.runs.seeds import derive_seed
from gdgym.spec import BehaviorSpec

SHARE_OF_TRAINING = 0.08
MAX_STEPS = 400_000
# Fewer arenas than in training, each played for longer: getting stuck takes time to show.
STEPS_PER_ARENA = 1500
MIN_ARENAS = 8
NEAR_TIE = 0.02


def run_trials(
    engines: Sequence[Engine],
    policies: Mapping[str, Policy],
    new_policy: Callable[[BehaviorSpec], Policy],
    trained_steps: int,
    config: TrainConfig,
    stop: threading.Event,
) -> dict[str, dict[str, float]]:
    """Plays the same fresh scenes both ways. Returns each behaviour's score for each way."""
    steps = min(max(int(trained_steps * SHARE_OF_TRAINING), 1), MAX_STEPS)
    scores: dict[str, dict[str, float]] = {name: {} for name in policies}
    arenas = max(steps // (STEPS_PER_ARENA * len(engines)), MIN_ARENAS)
    sampler = np.random.default_rng(derive_seed(config.seed, "trial noise"))
    for way, random in {"sampled": sampler, "best": None}.items():
        for index, engine in enumerate(engines):
            engine.reset({"seed": derive_seed(config.seed, "trial", index), "max_arenas": arenas})
        collector = Collector(engines, new_policy, random, stop, keep_observations=False)
        collector.copy_weights({name: policy.for_play() for name, policy in policies.items()})
        rollouts = collector.collect(steps).rollouts
        if stop.is_set():
            return {}
        for name in scores.keys() & rollouts.keys():
            scores[name][way] = mean_discounted_return(rollouts[name], config.learning.gamma)
    return scores


def prefers_sampling(scores: Mapping[str, float]) -> bool:
    """Sampling wins a near tie, and when there was no trial, since it cannot stay stuck."""
    if len(scores) < 2:
        return True
    return scores["best"] - scores["sampled"] <= NEAR_TIE * abs(scores["sampled"])


def mean_discounted_return(rollout: Rollout, gamma: float) -> float:
    """The discounted reward that followed a step, on average, which is what training maximises.

    Reward per episode would favour an agent that stands stuck but safe, and reward per step could
    not tell a long life from a short one.
    """
    returns = rollout.advantages(np.zeros_like(rollout.rewards), gamma, 1.0)
    return float(returns.sum() / max(rollout.is_step.sum(), 1))
