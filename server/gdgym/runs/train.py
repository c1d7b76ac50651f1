"""Sets a training run up: its settings, its folder and its engines."""

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdgym.bridge.listener import LOOPBACK
from gdgym.engine.bundled import MODELS
from gdgym.engine.game import Game, prepare_game
from gdgym.errors import GdgymError, suggest
from gdgym.learn.expert import Experts, LabelExpert
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.cluster.connection import connected
from gdgym.runs.config import TrainConfig, amended, merge
from gdgym.runs.config_file import SEARCH_TABLE, read_toml, validate
from gdgym.runs.engines import start_engines
from gdgym.runs.folder import TENSORBOARD, claim_folder, latest_folder
from gdgym.runs.history import load_latest
from gdgym.runs.summary import Progress, Summary

if TYPE_CHECKING:
    from gdgym.runs.crew import Crew

EDITOR_RUN_NAME = "editor"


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
    init_from: Path | None = None,
    save_requested: threading.Event | None = None,
    ray: str | None = None,
) -> Summary:
    """Trains `game`, or with None whichever game the editor plays next.

    `settings` has the keys of a config file, and amends it. With no file, an example has its own,
    and a resumed run keeps what it had. `experts` are those that [imitation] may name,
    beside "label". Setting `save_requested` has the run saved after the update under way.
    `init_from` is a run or checkpoint whose weights a new run begins with. With `ray`, an address,
    the engines run on that cluster.
    """
    if config_file:
        settings = amended(read_toml(config_file), settings)
        settings.pop(SEARCH_TABLE, None)
    if ray is not None and not (ray and game):
        raise GdgymError("--ray needs an address, and a GAME to send to the cluster's nodes.")
    validate(TrainConfig, settings)  # Before the wait for Godot.
    prepared = prepare_game(game, godot, imported) if game else None
    if prepared and prepared.is_example and not (config_file or resume):
        settings = amended(read_toml(MODELS / prepared.name / "config.toml"), settings)
    config = validate(TrainConfig, settings)
    name = prepared.name if prepared else EDITOR_RUN_NAME
    if prepared and config.host != LOOPBACK:
        raise GdgymError("--host is for waiting for the editor. Leave it out, or leave GAME out.")
    if resume and init_from:
        raise GdgymError("--resume goes on with a run, and --init-from starts one. Choose one.")
    origin = load_latest(init_from) if init_from else None
    if origin:
        config = _with_networks_of(origin, settings)
    if resume and out is None:
        out = latest_folder(name)
    with claim_folder(out, name, resume) as folder, ExitStack() as running:
        start = load_latest(folder) if resume else None
        if start:
            config = _resumed_config(start, settings)
        known: Experts = {"label": LabelExpert, **(experts or {})}
        for imitation in config.imitations:
            if imitation.expert not in known:
                hint = suggest(imitation.expert, known)
                raise GdgymError(f'There is no expert "{imitation.expert}". {hint}')
        stage = (start.state.lesson, start.state.steps) if start else (0, 0)
        crew = _start_crew(running, prepared, config, known, stage, godot, ray)

        from gdgym.runs.policies import use_one_core
        from gdgym.runs.recorder import Recorder
        from gdgym.runs.run import Run
        from gdgym.runs.trainer import Trainer

        use_one_core()
        run = Run(config, folder / TENSORBOARD, start, *crew.survey(), origin)
        recorder = Recorder(run, crew, folder, (prepared and prepared.scene) or name)
        return Trainer(run, crew, recorder, save_requested or threading.Event()).run(report)


def _start_crew(
    running: ExitStack,
    game: Game | None,
    config: TrainConfig,
    experts: Experts,
    stage: tuple[int, int],
    godot: Path | None,
    ray: str | None,
) -> "Crew":
    """`stage` is the run's lesson and steps. The engines end with `running`."""
    if ray and game:
        running.enter_context(connected(ray))
        from gdgym.runs.cluster.crew import ray_crew

        return running.enter_context(ray_crew(game, godot, config, experts, stage))
    engines = running.enter_context(start_engines(game, config, *stage))
    # Only now, so that torch loads while the engines start.
    from gdgym.runs.crew import LocalCrew

    return LocalCrew(engines, config, experts, stage[0])


def _with_networks_of(origin: Checkpoint, settings: Mapping[str, Any]) -> TrainConfig:
    earlier = origin.state.config
    networks = {
        "network": earlier.get("network"),
        "behaviors": {
            name: {"network": own["network"]}
            for name, own in earlier.get("behaviors", {}).items()
            if "network" in own
        },
    }
    config = validate(TrainConfig, merge(networks, settings))
    _require_same_networks(origin, config, "--init-from")
    return config


def _require_same_networks(source: Checkpoint, config: TrainConfig, option: str) -> None:
    earlier = validate(TrainConfig, source.state.config)
    for spec in source.state.behaviors:
        if config.for_behavior(spec.name).network != earlier.for_behavior(spec.name).network:
            raise GdgymError(f"With {option}, a run cannot change its [network]. Leave one out.")


def _resumed_config(start: Checkpoint, settings: Mapping[str, Any]) -> TrainConfig:
    state = start.state
    config = validate(TrainConfig, amended(state.config, settings))
    _require_same_networks(start, config, "--resume")
    steps_left = config.step_limit is None or config.step_limit > state.steps
    used = (
        state.config.get("seconds", 0) if state.reached_limit and "steps" not in state.config else 0
    )
    if not steps_left or (config.seconds and config.seconds <= max(state.seconds, used)):
        raise GdgymError(
            f"The run has already done {state.steps:,} steps in {state.seconds:.0f} s. "
            "Give a larger --steps or --seconds: they count from the run's start."
        )
    return config
