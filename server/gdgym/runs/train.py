"""Sets a training run up: its settings, its folder and its engines."""

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gdgym.engine.bundled import MODELS
from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.errors import GdgymError, suggest
from gdgym.learn.expert import Experts, LabelExpert
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.config import TrainConfig, merge
from gdgym.runs.config_file import read_toml, validate
from gdgym.runs.folder import CHECKPOINT, claim_folder, latest_folder
from gdgym.runs.seeds import derive_seed
from gdgym.runs.summary import Progress, Summary

EDITOR_RUN_NAME = "editor"
LIMITS = {"steps", "seconds"}


def train(
    game: str | None,
    settings: Mapping[str, Any],
    config_file: Path | None = None,
    out: Path | None = None,
    resume: bool = False,
    godot: Path | None = None,
    report: Callable[[Progress], None] = lambda _: None,
    experts: Experts | None = None,
    imported: bool = False,
    save_requested: threading.Event | None = None,
) -> Summary:
    """Trains `game`, or with None whichever game the editor plays next.

    `settings` has the keys of a config file, and amends it. With no file, an example has its own,
    and a resumed run keeps what it had. `experts` are those that [imitation] may name,
    beside "label". Setting `save_requested` has the run saved after the update under way.
    """
    if config_file:
        settings = _amended(read_toml(config_file), settings)
    validate(TrainConfig, settings)  # Before the wait for Godot.
    prepared = prepare_game(game, godot, imported) if game else None
    if prepared and prepared.is_example and not (config_file or resume):
        settings = _amended(read_toml(MODELS / prepared.name / "config.toml"), settings)
    config = validate(TrainConfig, settings)
    name = prepared.name if prepared else EDITOR_RUN_NAME
    if resume and out is None:
        out = latest_folder(name)
    with claim_folder(out, name, resume) as folder, ExitStack() as running:
        start = Checkpoint.load(folder / CHECKPOINT) if resume else None
        if start:
            config = _resumed_config(start, settings)
        known: Experts = {"label": LabelExpert, **(experts or {})}
        for imitation in config.imitations:
            if imitation.expert not in known:
                hint = suggest(imitation.expert, known)
                raise GdgymError(f'There is no expert "{imitation.expert}". {hint}')
        engines = []
        for index in range(config.engine_count if prepared else 1):
            launch = config.launch_for(start.state.lesson if start else 0)
            launch["seed"] = derive_seed(
                config.seed, "engine", index, start.state.steps if start else 0
            )
            port = config.port + index if config.port else 0
            engines.append(running.enter_context(Engine(prepared, launch, port, config.timeout)))

        # Only now, so that torch loads while the engines start.
        from gdgym.runs.trainer import Trainer

        trainer = Trainer(
            engines, config, folder, start, known, (prepared and prepared.scene) or name
        )
        return trainer.run(report, save_requested or threading.Event())


def _amended(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A new limit replaces both of the old ones."""
    if changes.keys() & LIMITS:
        base = {key: value for key, value in base.items() if key not in LIMITS}
    return merge(base, changes)


def _resumed_config(start: Checkpoint, settings: Mapping[str, Any]) -> TrainConfig:
    state = start.state
    earlier = validate(TrainConfig, state.config)
    config = validate(TrainConfig, _amended(state.config, settings))
    for spec in state.behaviors:
        if config.for_behavior(spec.name).network != earlier.for_behavior(spec.name).network:
            raise GdgymError("A resumed run cannot change its [network]. Start a new run instead.")
    steps_left = config.step_limit is None or config.step_limit > state.steps
    if not steps_left or (config.seconds is not None and config.seconds <= state.seconds):
        raise GdgymError(
            f"The run has already done {state.steps:,} steps in {state.seconds:.0f} s. "
            "Give a larger --steps or --seconds: they count from the run's start."
        )
    return config
