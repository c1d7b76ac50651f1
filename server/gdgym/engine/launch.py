"""The settings that a game is started with. docs/protocol.md lists them."""

from typing import TypedDict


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
