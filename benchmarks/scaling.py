"""How the cost of one step grows with the number of agents in an engine."""

import threading
import time

import numpy as np
import torch
from report import Report

from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.learn.collector import Collector
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings

AGENTS_PER_ARENA = {"ball_chase": 1, "tag_3d": 4}
AGENT_COUNTS = (64, 512, 4096)
STEPS = 80_000


def microseconds_per_step(example: str, arenas: int) -> float:
    """One engine and a collector with an untrained policy, taking turns."""
    with Engine(prepare_game(example), {"seed": 1, "arenas": arenas}) as engine:
        collector = Collector(
            [engine],
            lambda spec: Policy(spec, NetworkSettings(), 0),
            np.random.default_rng(0),
            threading.Event(),
        )
        collector.collect(STEPS // 4)
        began = time.perf_counter()
        steps = collector.collect(STEPS).steps
        return (time.perf_counter() - began) / steps * 1e6


def main() -> None:
    torch.set_num_threads(1)
    report = Report()
    for example, per_arena in AGENTS_PER_ARENA.items():
        costs = [microseconds_per_step(example, count // per_arena) for count in AGENT_COUNTS]
        for count, cost in zip(AGENT_COUNTS, costs, strict=True):
            report.figure(f"{example}, {count:,} agents", f"{cost:.1f} µs per step")
        report.at_most(
            f"{example}: a step at 4,096 agents over one at 64", costs[-1] / costs[0], 1.5
        )
    report.finish()


if __name__ == "__main__":
    main()
