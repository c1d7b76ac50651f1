"""The keyword arguments that every environment takes."""

import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypedDict

from gdgym.engine.display import has_display
from gdgym.engine.game import Game, prepare_game
from gdgym.engine.launch import Launch, for_the_game
from gdgym.errors import GdgymError, suggest

GameName = str | os.PathLike[str]
"""An example's name, a project folder, a .tscn file or an exported game."""


class Options(TypedDict, total=False):
    behavior: str | Sequence[str] | None
    """Which to drive, where there are several. The others keep to their models or heuristics."""
    arenas: int | None
    """Copies of the arena in each engine."""
    params: Mapping[str, Any] | None
    """For `RLParams`: each a value, a list to draw from, or {"min": ..., "max": ...}."""
    levels: int | None
    """Makes each continuous value a choice of this many, evenly spaced from -1 to 1."""
    render_mode: Literal["human"] | None
    """With "human", runs the first engine in a window, at the game's own speed."""
    timeout: float
    """How many seconds a game may be silent."""
    godot: str | os.PathLike[str] | None
    """The Godot to use."""


def launch_settings(options: Options) -> Launch:
    """Also checks the options."""
    for name in options.keys() - Options.__annotations__.keys():
        hint = suggest(name, Options.__annotations__)
        if name == "seed":
            hint = "Give it to reset(), or to the algorithm."
        raise GdgymError(f'This environment has no option "{name}". {hint}')
    params = dict(options.get("params") or {})
    for name, value in params.items():
        if isinstance(value, dict) and value.keys() != {"min", "max"}:
            raise GdgymError(f'Write the range of "{name}" as {{"min": ..., "max": ...}}.')
    settings: Launch = {"params": {name: for_the_game(value) for name, value in params.items()}}
    if options.get("arenas") is not None:
        settings["arenas"] = counted("arenas", options["arenas"])
    return settings


def counted(name: str, value: object) -> int:
    if not isinstance(value, numbers.Integral) or int(value) < 1:
        raise GdgymError(f"{name} is {value!r}. Give a whole number, 1 or more.")
    return int(value)


def games_for(game: GameName, engines: int, options: Options) -> list[Game]:
    """One for each engine."""
    mode, godot = options.get("render_mode"), options.get("godot")
    if mode not in (None, "human"):
        raise GdgymError(f'render_mode is {mode!r}. Give "human" for a window, or leave it out.')
    if mode and not has_display():
        raise GdgymError('render_mode="human" needs a display, and there is none. Leave it out.')
    prepared = prepare_game(os.fspath(game), Path(godot) if godot else None)
    return [replace(prepared, shown_with=()) if mode else prepared, *[prepared] * (engines - 1)]
