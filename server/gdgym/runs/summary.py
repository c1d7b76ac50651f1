"""What a run reports, as it goes and when it ends."""

from pydantic import BaseModel

Curves = dict[str, list[tuple[int, float]]]
"""For each plotted quantity, its value by step."""


class Counts(BaseModel):
    steps: int = 0
    episodes: int = 0


class BehaviorProgress(Counts):
    mean_return: float | None
    """Over its latest episodes."""
    mean_length: float | None


class Progress(BaseModel):
    game: str
    """A scene's res:// path, or else the game's name."""
    finished: bool
    fraction: float
    steps: int
    seconds: float
    steps_per_second: float
    seconds_left: float
    saved_steps: int | None
    """When the models in the folder were written."""
    behaviors: dict[str, BehaviorProgress]
    gauges: dict[str, float]
    """The lesson and the Elo rating, where there are any."""
    curves: Curves


class Best(BaseModel):
    """The save at which a behaviour did best."""

    steps: int
    lesson: int
    """Counted from 1."""
    score: float
    """Its mean return, or in self-play its rating."""
    episodes: int
    """How many that mean is over."""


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
    best: Best | None
    godot_rl_model: str | None = None
    """For one of godot-rl's games: the copy that its addon loads, within the run's folder."""
    godot_rl_needs: list[str] = []
    """What the addon's version must do to run that copy rightly."""
    godot_rl_obstacle: str | None = None
    """Why there can be no copy."""


class Summary(BaseModel):
    folder: str
    steps: int
    seconds: float
    """From the first decision to the last update."""
    steps_per_second: float
    engine_restarts: int
    policy_lag: int
    """How many updates behind the learner a policy that played could be."""
    godot_rl: bool = False
    """Whether the game uses godot-rl's addon."""
    interrupted: bool
    lesson: int | None
    """Counted from 1."""
    elo: float | None
    behaviors: dict[str, BehaviorSummary]
    config: dict[str, object]
    """Every setting, defaults included."""
