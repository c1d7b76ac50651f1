"""Shows a game in a window. Only one of godot-rl's needs Python in the loop."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gdgym.engine.display import has_display
from gdgym.engine.engine import Engine
from gdgym.engine.game import Game
from gdgym.engine.launch import Launch
from gdgym.engine.solo import run_in_window
from gdgym.errors import GdgymError, LinkError
from gdgym.runs.config import SceneConfig

VIDEO_SUFFIXES = (".avi", ".ogv", ".png")
VIDEO_FPS = 60
PAUSE_SECONDS = 1.0
"""For which godot-rl's addon holds a game at its start."""


def play(
    game: Game,
    model_paths: list[Path],
    config: SceneConfig,
    record: Path | None,
    seconds: float | None,
    overlay: bool,
    echo: Callable[[str], None],
) -> None:
    """Returns when the window is closed, or after `seconds` of game time."""
    if game.godot_rl and (overlay or not model_paths):
        raise GdgymError(
            "The game uses godot-rl's addon, so gdgym can show it only with a --model for each "
            "policy, and without --overlay."
        )
    if not has_display():
        raise GdgymError(
            "There is no display to open a window on. Use `gdgym eval` to score a model, or "
            "`xvfb-run gdgym play ... --record video.avi --seconds 10` to film it."
        )
    launch = config.launch()
    launch["models"] = [str(path.absolute()) for path in model_paths]
    if "seed" not in config.model_fields_set:
        del launch["seed"]
    if seconds:
        launch["seconds"] = seconds
    if overlay:
        launch["overlay"] = True
    options = []
    if record:
        if record.suffix.lower() not in VIDEO_SUFFIXES:
            raise GdgymError(f"Godot cannot record {record}. Use {', '.join(VIDEO_SUFFIXES)}.")
        record.parent.mkdir(parents=True, exist_ok=True)
        options = ["--write-movie", str(record.absolute()), "--fixed-fps", str(VIDEO_FPS)]
    if not game.godot_rl:
        run_in_window(game, launch, options, echo)
        return
    if seconds:  # It has no clock of ours, so frames are counted.
        options += ["--quit-after", str(round((seconds + PAUSE_SECONDS) * VIDEO_FPS))]
        options += [] if record else ["--max-fps", str(VIDEO_FPS)]
    _serve(replace(game, shown_with=tuple(options)), model_paths, launch, config.timeout)


def _serve(game: Game, model_paths: list[Path], launch: Launch, timeout: float) -> None:
    from gdgym.learn.player import Cast  # Our own games start without the wait for onnxruntime.

    cast = Cast(model_paths, np.random.default_rng(launch.get("seed")))
    with Engine(game, launch, timeout=timeout) as engine:
        try:
            while True:
                engine.act(cast.decide(engine.frame()))
        except LinkError:
            if not engine.has_quit():
                raise
