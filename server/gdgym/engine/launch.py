"""The settings that a game is started with. docs/protocol.md lists them."""

from typing import Any, TypedDict


class Launch(TypedDict, total=False):
    port: int
    token: str
    seed: int
    params: dict[str, str | list[str] | dict[str, float]]
    arenas: int
    max_arenas: int
    served: dict[str, int]
    models: list[str]
    steps: int
    seconds: float
    unthrottle: bool
    overlay: bool
    folder: str


def for_the_game(value: object) -> Any:
    """A parameter's values travel as text, spelled as GDScript reads them. A range is a dict."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list | tuple):
        return [for_the_game(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)
