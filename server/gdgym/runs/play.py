"""Shows a game in a window, with no Python in the loop."""

from collections.abc import Callable
from pathlib import Path

from gdgym.engine.display import has_display
from gdgym.engine.game import Game
from gdgym.engine.solo import run_in_window
from gdgym.errors import GdgymError
from gdgym.runs.config import SceneConfig

VIDEO_SUFFIXES = (".avi", ".ogv", ".png")
VIDEO_FPS = 60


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
    run_in_window(game, launch, options, echo)
