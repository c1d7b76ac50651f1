"""Sets a training run up: its settings, its folder and its engines."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.errors import GdgymError
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.config import TrainConfig, merge, validate
from gdgym.runs.folder import CHECKPOINT, claim_folder, latest_folder
from gdgym.runs.seeds import derive_seed
from gdgym.runs.summary import Progress, Summary

EDITOR_RUN_NAME = "editor"


def train(
    game: str | None,
    settings: Mapping[str, Any],
    out: Path | None = None,
    resume: bool = False,
    godot: Path | None = None,
    report: Callable[[Progress], None] = lambda _: None,
) -> Summary:
    """Trains `game`, or with None whichever game the editor plays next.

    `settings` has the keys of a config file. When resuming, they amend the run's own.
    """
    config = validate(TrainConfig, settings)
    prepared = prepare_game(game, godot) if game else None
    name = prepared.name if prepared else EDITOR_RUN_NAME
    if resume and out is None:
        out = latest_folder(name)
    with claim_folder(out, name, resume) as folder, ExitStack() as running:
        start = Checkpoint.load(folder / CHECKPOINT) if resume else None
        if start:
            config = _resumed_config(start, settings)
        engines = []
        for index in range(config.engine_count if prepared else 1):
            launch = config.launch()
            launch["seed"] = derive_seed(
                config.seed, "engine", index, start.state.steps if start else 0
            )
            port = config.port + index if config.port else 0
            engines.append(running.enter_context(Engine(prepared, launch, port, config.timeout)))

        # Only now, so that torch loads while the engines start.
        from gdgym.runs.trainer import Trainer

        return Trainer(engines, config, folder, start).run(report)


def _resumed_config(start: Checkpoint, settings: Mapping[str, Any]) -> TrainConfig:
    state = start.state
    earlier = dict(state.config)
    if "steps" in settings or "seconds" in settings:
        earlier |= {"steps": None, "seconds": None}
    config = validate(TrainConfig, merge(earlier, settings))
    if config.network != validate(TrainConfig, state.config).network:
        raise GdgymError("A resumed run cannot change its [network]. Start a new run instead.")
    steps_left = config.step_limit is None or config.step_limit > state.steps
    if not steps_left or (config.seconds is not None and config.seconds <= state.seconds):
        raise GdgymError(
            f"The run has already done {state.steps:,} steps in {state.seconds:.0f} s. "
            "Give a larger --steps or --seconds: they count from the run's start."
        )
    return config
