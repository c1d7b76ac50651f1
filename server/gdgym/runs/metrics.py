"""A run's measurements: for TensorBoard, for the progress display, and as curves."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from gdgym.learn.collector import Harvest
from gdgym.runs.board import Board
from gdgym.runs.summary import BehaviorProgress, Counts, Curves

RECENT_EPISODES = 100
MAX_CURVE_POINTS = 1000
# A2C updates many times a second, and an entry for each would only slow it down.
STEPS_PER_ENTRY = 8192


class Metrics:
    def __init__(self, folder: Path, curves: Curves, counts: dict[str, Counts]) -> None:
        """Adds to `curves` and `counts`."""
        self.curves = curves
        self._totals = counts
        self.unrewarded: set[str] = set()
        self.gauges: dict[str, float] = {}
        self._board = Board(folder)
        self._returns: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=RECENT_EPISODES))
        self._lengths: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=RECENT_EPISODES))
        self._scalars: dict[str, float] = {}
        self._counts: dict[str, float] = defaultdict(float)
        self._steps = 0
        self._unwritten = 0

    @property
    def mean_returns(self) -> dict[str, float]:
        """By behaviour, over its latest episodes."""
        return {name: fmean(returns) for name, returns in self._returns.items() if returns}

    @property
    def behaviors(self) -> dict[str, BehaviorProgress]:
        return {
            name: BehaviorProgress(
                **counts.model_dump(),
                mean_return=self.mean_returns.get(name),
                mean_length=fmean(self._lengths[name]) if self._lengths[name] else None,
            )
            for name, counts in self._totals.items()
        }

    def sample_size(self, name: str) -> int:
        """How many episodes its mean return is over."""
        return len(self._returns[name])

    def forget_episodes(self) -> None:
        self._returns.clear()
        self._lengths.clear()

    def record(
        self, steps: int, harvest: Harvest, reports: Mapping[str, Mapping[str, float]]
    ) -> None:
        for name, outcomes in harvest.outcomes.items():
            self._returns[name].extend(filter(math.isfinite, outcomes.returns))
            self._lengths[name].extend(outcomes.lengths)
            totals = self._totals.setdefault(name, Counts())
            totals.steps += outcomes.steps
            totals.episodes += len(outcomes.returns)
        self.unrewarded = {name for name, own in harvest.rollouts.items() if not own.rewards.any()}
        for name, report in reports.items():
            self._scalars |= {f"{name}/{key}": value for key, value in report.items()}
        for name, amount in harvest.stats.items():
            self._counts[name] += amount
        self._steps = steps
        self._unwritten += harvest.steps
        if self._unwritten >= STEPS_PER_ENTRY:
            self.flush()

    def flush(self) -> None:
        if not self._unwritten:
            return
        plotted = {f"{name}/return": value for name, value in self.mean_returns.items()}
        plotted |= {f"run/{name}": value for name, value in self.gauges.items()}
        for name, amount in self._counts.items():
            plotted[f"per 1,000 steps/{name}"] = 1000 * amount / self._unwritten
        lengths = {f"{name}/episode_length": fmean(v) for name, v in self._lengths.items() if v}
        self._board.add(self._steps, plotted | lengths | self._scalars)
        for tag, value in plotted.items():
            if math.isfinite(value):  # JSON has no other kind.
                self.curves[tag] = _thinned([*self.curves.get(tag, []), (self._steps, value)])
        self._counts.clear()
        self._unwritten = 0


def _thinned(points: list[tuple[int, float]]) -> list[tuple[int, float]]:
    """Keeps a long run's curve to a bounded number of evenly spread points."""
    if len(points) <= MAX_CURVE_POINTS:
        return points
    gap = points[-1][0] / (MAX_CURVE_POINTS // 2)
    return list({int(step / gap): (step, value) for step, value in points}.values())
