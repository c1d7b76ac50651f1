"""What a run reports, as it goes and when it ends."""

from dataclasses import dataclass

from pydantic import BaseModel


@dataclass(frozen=True)
class Progress:
    fraction: float
    steps: int
    steps_per_second: float
    mean_returns: dict[str, float]
    gauges: dict[str, float]
    """The lesson and the Elo rating, where there are any."""


class BehaviorSummary(BaseModel):
    model: str
    """The file's name, within the run's folder."""
    mean_return: float | None
    """Over the last episodes of training."""
    gave_up: bool
    """Whether it had no reward in the last rollout, and none in its last episodes."""
    sample: bool
    trial_returns: dict[str, float]
    """Mean discounted return in the closing trials, with actions `sampled` and `best`."""


class Summary(BaseModel):
    folder: str
    steps: int
    seconds: float
    """From the first decision to the last update."""
    steps_per_second: float
    engine_restarts: int
    interrupted: bool
    lesson: int | None
    """Counted from 1."""
    elo: float | None
    behaviors: dict[str, BehaviorSummary]
    config: dict[str, object]
    """Every setting, defaults included."""
