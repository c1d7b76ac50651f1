"""What a search for settings is after, and how a trial measures up."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from gdgym.engine.game import Game
from gdgym.engine.progress import announce
from gdgym.errors import refuse_near_miss
from gdgym.runs.config import TrainConfig, merge
from gdgym.runs.config_file import validate
from gdgym.runs.evaluate import EvalConfig, evaluate
from gdgym.runs.summary import Progress, Summary


class Goal(BaseModel):
    counter: str | None = None
    """One of the scene's, per 1,000 steps. None means the mean return."""
    minimize: bool = False
    steps: int = 20_000
    """How long each trained model plays for its score."""

    def so_far(self, progress: Progress) -> float | None:
        """From training itself: good enough to give up on a trial by."""
        if self.counter:
            curve = progress.curves.get(f"per 1,000 steps/{self.counter}")
            return fmean(value for _, value in curve[-3:]) if curve else None
        returns = [b.mean_return for b in progress.behaviors.values() if b.mean_return is not None]
        return fmean(returns) if returns else None

    def score(self, game: Game, run: Summary, settings: Mapping[str, Any]) -> float | None:
        """Plays the scene of `settings`, in its last lesson. None if no episode ended."""
        config = validate(TrainConfig, settings)
        params = merge(*(own["params"] for own in settings.get("curriculum", [])))
        scene = config.model_dump(include={"seed", "timeout"})
        scene |= {"params": params | settings.get("params", {}), "steps": self.steps}
        models = [Path(run.folder, behavior.model) for behavior in run.behaviors.values()]
        score = evaluate(game, models, validate(EvalConfig, scene))
        if not self.counter:
            return score.mean_return
        refuse_near_miss("The scene has no counter", self.counter, score.stats)
        if self.counter not in score.stats:
            known = ", ".join(score.stats) or "nothing"
            announce(f'Warning: "{self.counter}" was never counted. The scene counted {known}.')
        return 1000 * score.stats.get(self.counter, 0) / score.steps
