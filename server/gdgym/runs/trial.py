"""Finds out whether each trained policy does better sampling, or taking its best action."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from gdgym.bridge.frames import Floats
from gdgym.engine.engine import Engine
from gdgym.learn.collector import Collector
from gdgym.learn.matches import Match
from gdgym.learn.policy import Policy
from gdgym.learn.rollout import Rollout
from gdgym.runs.config import TrainConfig
from gdgym.runs.policies import new_policy
from gdgym.runs.seeds import derive_seed

SHARE_OF_TRAINING = 0.08
MAX_STEPS = 400_000
# Fewer arenas than in training, each played for longer: getting stuck takes time to show.
STEPS_PER_ARENA = 1500
MIN_ARENAS = 8
NEAR_TIE = 0.02


def run_trials(
    engines: Sequence[Engine],
    policies: Mapping[str, Policy],
    trained_steps: int,
    config: TrainConfig,
    stop: threading.Event,
) -> dict[str, dict[str, float]]:
    """Plays the same fresh scenes with all sampling, then with each behaviour taking its best.

    Returns each behaviour's score for each way. Its opponents always sample.
    """
    steps = min(max(int(trained_steps * SHARE_OF_TRAINING), 1), MAX_STEPS)
    arenas = max(steps // (STEPS_PER_ARENA * len(engines)), MIN_ARENAS)

    def play(taking_best: Sequence[str]) -> dict[str, float]:
        for index, engine in enumerate(engines):
            engine.reset({"seed": derive_seed(config.seed, "trial", index), "max_arenas": arenas})
        random = np.random.default_rng(derive_seed(config.seed, "trial noise"))
        collector = Collector(
            engines, partial(new_policy, config), random, stop, keep_observations=False
        )
        collector.copy_weights(policies)
        collector.taking_best = taking_best
        sides = sorted(engines[0].tally().sides) if config.self_play else []
        rounds = [[Match(side, policies)] * len(engines) for side in sides] or [[]]
        returns: dict[str, list[Floats]] = defaultdict(list)
        for matches in rounds:
            harvest = collector.collect(-(-steps // len(rounds)), matches)
            for name, rollout in harvest.rollouts.items():
                gamma = config.for_behavior(name).learning.gamma
                returns[name].append(discounted_returns(rollout, gamma))
        joined = {name: np.concatenate(parts) for name, parts in returns.items()}
        return {name: float(values.mean()) for name, values in joined.items() if len(values)}

    scores = {name: {"sampled": score} for name, score in play([]).items()}
    for name, own in scores.items():
        own["best"] = play([name]).get(name, own["sampled"])
    return {} if stop.is_set() else scores


def prefers_sampling(scores: Mapping[str, float]) -> bool:
    """Sampling wins a near tie, since it cannot stay stuck."""
    return scores["best"] - scores["sampled"] <= NEAR_TIE * abs(scores["sampled"])


def discounted_returns(rollout: Rollout, gamma: float) -> Floats:
    """The discounted reward that followed each step, whose mean is what training maximises.

    Reward per episode would favour an agent that stands stuck but safe, and reward per step could
    not tell a long life from a short one.
    """
    return rollout.advantages(np.zeros_like(rollout.rewards), gamma, 1.0)[rollout.is_step]
