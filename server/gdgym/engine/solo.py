"""Runs a game that decides for itself, with no socket."""

import queue
from collections.abc import Callable, Sequence

from gdgym.bridge.tally import Tally
from gdgym.engine.game import Game
from gdgym.engine.launch import Launch
from gdgym.engine.process import GameProcess
from gdgym.errors import LinkError, NeedsDisplayError, SceneError, scene_error


def run_for_tally(game: Game, settings: Launch, timeout: float) -> Tally:
    """Runs at full speed until the game has made `settings["steps"]` decisions."""
    try:
        return _run_for_tally(game, settings, timeout, rendering=False)
    except NeedsDisplayError:
        return _run_for_tally(game, settings, timeout, rendering=True)


def _run_for_tally(game: Game, settings: Launch, timeout: float, rendering: bool) -> Tally:
    with game.running(settings, rendering) as process:
        while True:
            try:
                report = process.reports.get(timeout=timeout)
            except queue.Empty:
                raise LinkError(
                    f"The game made no decision for {timeout:.0f} s. Does it have an RLAgent? Look "
                    "for an endless loop in its scripts, or raise --timeout."
                    + process.last_output()
                ) from None
            if report is None:
                raise LinkError(f"The game ended early.{process.describe_exit()}")
            if "error" in report:
                raise scene_error(report["error"])
            if "tally" in report:
                return Tally.model_validate(report["tally"])


def run_in_window(
    game: Game, settings: Launch, options: Sequence[str], echo: Callable[[str], None]
) -> None:
    """Runs until the window is closed."""
    with GameProcess(game.with_options(options), settings, echo) as process:
        # In short waits, since on Windows an endless one would ignore Ctrl+C.
        while process.wait(0.2) is None and not process.error:
            pass
        if process.error:
            raise SceneError(process.error)
        if process.wait(0) != 0:
            raise LinkError(f"The game failed.{process.describe_exit()}")
