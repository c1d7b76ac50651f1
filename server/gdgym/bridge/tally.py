"""What a game has counted since it started or was reset."""

from pydantic import BaseModel


class Tally(BaseModel):
    steps: int
    episodes: int
    return_sum: float
    stats: dict[str, float]
    """The scene's own counters."""
    params: dict[str, bool | int | float | str]
    """The parameters that the scene has read, with their defaults."""
    agents: dict[str, int]
    """How many agents each behaviour has now. With a server, only those that it drives."""
    sides: list[int]
    by_heuristic: list[str]
    """The behaviours that have a trainable agent with neither a model nor a server."""
    methods: dict[str, list[str]]
    """What each behaviour's script defines."""
    godot_rl: bool = False
    """Whether the game uses godot-rl's addon, and not ours."""
