"""The settings that a game is started with. docs/protocol.md lists them."""

from typing import Any, TypedDict


class Launch(TypedDict, total=False):
    port: int
    token: str
    seed: int
    params: dict[str, str]
    arenas: int
    max_arenas: int
    served: dict[str, int]
    models: list[str]
    steps: int
    seconds: float
    unthrottle: bool


def param_text(value: Any) -> str:
    """Parameters travel as text, spelled as GDScript reads them."""
    return str(value).lower() if isinstance(value, bool) else str(value)
