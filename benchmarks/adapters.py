"""Each vectorised environment's rate on Ball Chase, over that of bare engines.

The contenders take turns in short rounds, so that a change in the machine's load hits them alike.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np
from report import Report

import gdgym
from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game

GAME = "ball_chase"
USUAL_ARENAS = 256
ROUND_SECONDS = 0.25
TARGET = 0.85

Stepper = Callable[[np.ndarray], int]
"""Takes an action for every agent, and returns how many of them were carried out."""


def bare(running: ExitStack, engines: int, arenas: int) -> Stepper:
    """Answers each engine as soon as its frame is in, with no wait for the others."""
    game = prepare_game(GAME)
    started = [
        running.enter_context(Engine(game, {"seed": seed, "arenas": arenas}))
        for seed in range(engines)
    ]

    def step(actions: np.ndarray) -> int:
        steps = 0
        for engine in started:
            (block,) = engine.frame()
            engine.act([actions[steps : steps + block.deciding]])
            steps += block.deciding
        return steps

    return step


def gymnasium(running: ExitStack, engines: int, arenas: int, mode: str) -> Stepper:
    env = gdgym.VectorEnv(GAME, engines=engines, arenas=arenas, autoreset_mode=mode)
    running.enter_context(env).reset(seed=0)
    return lambda actions: len(actions) - np.count_nonzero(env.step(actions)[4]["idle"])


def stable_baselines3(running: ExitStack, engines: int, arenas: int) -> Stepper:
    env = running.enter_context(gdgym.VecEnv(GAME, engines=engines, arenas=arenas))
    env.reset()

    def step(actions: np.ndarray) -> int:
        _, _, done, infos = env.step(actions)
        # Ball Chase is never idle for longer than the step that ends an episode.
        return len(actions) - sum("idle" in infos[row] for row in np.flatnonzero(done))

    return step


def rate(step: Stepper, actions: np.ndarray) -> float:
    # Bare engines have stepped ahead since their last round, and are left doing so after this one.
    step(actions[0])
    steps, calls, start = 0, 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < ROUND_SECONDS:
        calls += 1
        steps += step(actions[calls % len(actions)])
    return steps / seconds


def compare(report: Report, engines: int, arenas: int, rounds: int) -> None:
    actions = np.random.default_rng(0).uniform(-1, 1, (101, engines * arenas, 2)).astype("f4")
    with ExitStack() as running:
        steppers = {
            "bare": bare(running, engines, arenas),
            "VectorEnv, SameStep": gymnasium(running, engines, arenas, "SameStep"),
            "VectorEnv, NextStep": gymnasium(running, engines, arenas, "NextStep"),
            "VecEnv": stable_baselines3(running, engines, arenas),
        }
        rates = [
            {name: rate(step, np.roll(actions, 17 * turn, 1)) for name, step in steppers.items()}
            for turn in range(rounds)
        ]
    size = f"{engines} x {arenas:,} agents"
    report.figure(f"{size}, bare", f"{statistics.median(r['bare'] for r in rates):,.0f} steps/s")
    for name in list(steppers)[1:]:
        ratio = statistics.median(own[name] / own["bare"] for own in rates)
        report.at_least(f"{size}, {name}, over bare", ratio, TARGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--engines", type=int, nargs="+", default=[1, 2])
    args = parser.parse_args()

    report = Report()
    for engines in args.engines:
        for arenas in (USUAL_ARENAS, 10 * USUAL_ARENAS):
            compare(report, engines, arenas, args.rounds)
    report.finish()


if __name__ == "__main__":
    main()
