"""Lessons that change the scene's parameters as the agents get better."""

from collections import deque
from collections.abc import Mapping
from statistics import fmean

from gdgym.bridge.tally import Tally
from gdgym.errors import GdgymError, refuse_near_miss, suggest
from gdgym.learn.collector import Outcomes
from gdgym.runs.config import TrainConfig


class Curriculum:
    def __init__(self, config: TrainConfig, lesson: int, scene: Tally) -> None:
        """Checks every lesson against the scene now, not when its turn comes."""
        self.lesson = lesson
        self._lessons = config.curriculum
        self._returns: deque[float] = deque()
        for number, entry in enumerate(self._lessons, 1):
            # One of godot-rl's games does not tell which flags it reads.
            for name in () if scene.godot_rl else entry.params.keys() - scene.params.keys():
                hint = suggest(name, scene.params) if scene.params else "It reads none."
                raise GdgymError(
                    f'Lesson {number} sets "{name}", which the scene never reads. {hint}'
                )
            if entry.until_return is not None and not entry.behavior and len(scene.agents) > 1:
                raise GdgymError(
                    f"Lesson {number} must say whose return counts. Set its behavior to one of: "
                    f"{', '.join(scene.agents)}."
                )
            if entry.behavior:
                refuse_near_miss(
                    f"Lesson {number} names the behavior", entry.behavior, scene.agents
                )

    def record(self, played: int, outcomes: Mapping[str, Outcomes], progress: float) -> None:
        """Takes what happened in lesson `played`, and moves on if that is enough."""
        if played != self.lesson or self.lesson >= len(self._lessons) - 1:
            return
        lesson = self._lessons[self.lesson]
        self._returns = deque(self._returns, maxlen=lesson.episodes)
        for name, own in outcomes.items():
            if lesson.behavior in (None, name):
                self._returns.extend(own.returns)
        earned = (
            lesson.until_return is not None
            and len(self._returns) == lesson.episodes
            and fmean(self._returns) >= lesson.until_return
        )
        if earned or (lesson.until_progress is not None and progress >= lesson.until_progress):
            self.lesson += 1
            self._returns.clear()
