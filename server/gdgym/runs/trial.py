"""Finds out whether each trained policy does better sampling, or taking its best action."""

import threading
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from gdgym.engine.engine import Engine
from gdgym.learn.collector import Collector
from gdgym.learn.policy import Policy
from gdgym.runs.seeds import derive_seed
from gdgym.spec import BehaviorSpec

SHARE_OF_TRAINING = 0.08
MAX_STEPS = 400_000


def run_trials(
    engines: Sequence[Engine],
    policies: Mapping[str, Policy],
    new_policy: Callable[[BehaviorSpec], Policy],
    trained_steps: int,
    seed: int,
    stop: threading.Event,
) -> dict[str, dict[str, float]]:
    """Plays the same fresh scenes both ways. Returns each behaviour's score for each way.

    The score is reward per episode begun, since counting only finished episodes would hide an
    agent that is stuck.
    """
    steps = min(max(int(trained_steps * SHARE_OF_TRAINING), 1), MAX_STEPS)
    scores: dict[str, dict[str, float]] = {name: {} for name in policies}
    sampler = np.random.default_rng(derive_seed(seed, "trial noise"))
    for way, random in {"sampled": sampler, "best": None}.items():
        for index, engine in enumerate(engines):
            engine.reset({"seed": derive_seed(seed, "trial", index)})
        collector = Collector(engines, new_policy, random, stop, keep_rollouts=False)
        collector.copy_weights(policies)
        outcomes = collector.collect(steps).outcomes
        if stop.is_set():
            return {}
        tallies = [engine.tally() for engine in engines]
        for name in scores.keys() & outcomes.keys():
            unfinished = sum(tally.agents.get(name, 0) for tally in tallies)
            begun = len(outcomes[name].returns) + unfinished
            scores[name][way] = outcomes[name].reward / max(begun, 1)
    return scores
