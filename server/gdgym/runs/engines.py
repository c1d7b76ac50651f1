"""Starts a run's engines. Imports no torch, which can then load while they start."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from gdgym.engine.engine import Engine
from gdgym.engine.game import Game
from gdgym.engine.restarting import RestartingEngine
from gdgym.runs.config import TrainConfig
from gdgym.runs.seeds import derive_seed


@contextmanager
def start_engines(
    game: Game | None, config: TrainConfig, lesson: int, steps: int
) -> Iterator[list[Engine]]:
    """With no game, one that waits for the editor. The `steps` so far go into the seeds."""
    with ExitStack() as running:
        engines: list[Engine] = []
        for index in range(config.engine_count if game else 1):
            launch = config.launch_for(lesson)
            launch["seed"] = derive_seed(config.seed, "engine", index, steps)
            port = config.port + index if config.port else 0
            engine = (
                RestartingEngine(
                    _placed(game, index, config.engine_count),
                    launch,
                    port,
                    config.timeout,
                    config.freeze_timeout,
                )
                if game
                else Engine(None, launch, port, host=config.host)
            )
            engines.append(running.enter_context(engine))
        yield engines


def _placed(game: Game, index: int, engines: int) -> Game:
    """Godot hands each physics tick to other threads, and waits for them.

    In the small scenes of godot-rl's games, waiting for a busy core costs a sixth of the speed. So
    where every core has as many engines, each engine keeps to its own.
    """
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    if game.godot_rl and cores and engines % len(cores) == 0:
        return replace(game, core=cores[index % len(cores)])
    return game
