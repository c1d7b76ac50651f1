"""A run's settings."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from gdgym.bridge.listener import LOOPBACK
from gdgym.engine.engine import DEFAULT_TIMEOUT
from gdgym.engine.launch import Launch, for_the_game
from gdgym.errors import GdgymError
from gdgym.learn.settings import (
    Algorithm,
    ImitationSettings,
    LearningSettings,
    NetworkSettings,
    Settings,
)
from gdgym.runs.quota import cpu_quota

LIMITS = {"steps", "seconds"}
DEFAULT_STEPS = 2_500_000
MAX_DEFAULT_ENGINES = 8
FREEZE_TIMEOUT = 20.0


Scalar = bool | int | float | str


class Range(Settings):
    """A parameter that is drawn anew, uniformly, at each read."""

    min: float
    max: float

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError("min must not be above max")
        return self


def _kind_of_param(value: object) -> str:
    return (
        "range" if isinstance(value, dict | Range) else "list" if isinstance(value, list) else "one"
    )


Params = dict[
    str,
    Annotated[
        Annotated[Scalar, Tag("one")]
        | Annotated[list[Scalar], Field(min_length=1), Tag("list")]
        | Annotated[Range, Tag("range")],
        Discriminator(_kind_of_param),
    ],
]


class Lesson(Settings):
    """It ends when either of its conditions is met."""

    params: Params
    until_return: float | None = None
    until_progress: float | None = Field(default=None, gt=0, le=1)
    behavior: str | None = None
    episodes: int = Field(default=100, ge=1, le=1_000_000)


class SelfPlaySettings(Settings):
    pool_size: int = Field(default=10, ge=1, le=1000)
    snapshot_steps: int = Field(default=100_000, ge=1)
    latest_share: float = Field(default=0.5, ge=0, le=1)


class BehaviorConfig(Settings):
    network: NetworkSettings = NetworkSettings()
    learning: LearningSettings = LearningSettings()
    imitation: ImitationSettings | None = None


class SceneConfig(Settings):
    """What every command that runs a game needs."""

    seed: int = Field(default=0, ge=0, lt=1 << 31)
    arenas: int | None = Field(default=None, ge=1, le=65536)
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0, le=1e6)
    params: Params = Field(default_factory=dict)

    def launch(self) -> Launch:
        params = {
            name: for_the_game(value.model_dump() if isinstance(value, Range) else value)
            for name, value in self.params.items()
        }
        settings: Launch = {"seed": self.seed, "params": params}
        if self.arenas:
            settings["arenas"] = self.arenas
        return settings


class TrainConfig(SceneConfig, BehaviorConfig):
    algo: Algorithm = "ppo"
    steps: int | None = Field(default=None, ge=1)
    seconds: float | None = Field(default=None, gt=0)
    engines: int | None = Field(default=None, ge=1, le=256)
    port: int = Field(default=0, ge=0, le=65535)
    host: str = LOOPBACK
    """Where to wait for the editor."""
    device: str = "cpu"
    """The learner's, as torch names it. All else runs on the CPU."""
    sample: bool | None = None
    """Whether the models sample their actions. None leaves it to a trial."""
    behaviors: dict[str, BehaviorConfig] = Field(default_factory=dict)
    curriculum: list[Lesson] = Field(default_factory=list)
    self_play: SelfPlaySettings | None = None

    @field_validator("curriculum")
    @classmethod
    def _lessons_end(cls, lessons: list[Lesson]) -> list[Lesson]:
        for number, lesson in enumerate(lessons[:-1], 1):
            if lesson.until_return is None and lesson.until_progress is None:
                raise ValueError(
                    f"lesson {number} never ends: give it until_return or until_progress"
                )
        return lessons

    @field_validator("behaviors")
    @classmethod
    def _share_a_rollout(cls, behaviors: dict[str, BehaviorConfig]) -> dict[str, BehaviorConfig]:
        if any(own.learning.rollout_steps for own in behaviors.values()):
            raise ValueError("all behaviors share one rollout: set rollout_steps under [learning]")
        return behaviors

    @model_validator(mode="after")
    def _each_behavior_is_whole(self) -> Self:
        for own in map(self.for_behavior, ["", *self.behaviors]):
            if own.network.skip and not own.network.shared:
                raise GdgymError("Under [network], skip needs shared = true.")
            if own.imitation and not own.imitation.expert:
                raise GdgymError('Name an expert under [imitation], such as expert = "label".')
            if own.imitation and own.imitation.demonstrations and self.self_play:
                raise GdgymError(
                    "An expert's games would spoil the ratings of [self_play]. Set "
                    "demonstrations = 0: the policy still imitates its advice."
                )
        return self

    def for_behavior(self, name: str) -> BehaviorConfig:
        shared = self.model_dump(include={"network", "learning", "imitation"})
        own = self.behaviors.get(name, BehaviorConfig()).model_dump(exclude_unset=True)
        merged = merge(shared, own)
        if merged.get("imitation", {}).get("expert") == "none":
            del merged["imitation"]
        return BehaviorConfig.model_validate(merged)

    def launch_for(self, lesson: int) -> Launch:
        """A lesson amends those before it. `params`, which the command line sets, wins over all."""
        params: Params = {}
        for entry in self.curriculum[: lesson + 1]:
            params |= entry.params
        return self.model_copy(update={"params": params | self.params}).launch()

    @property
    def imitations(self) -> list[ImitationSettings]:
        merged = map(self.for_behavior, ["", *self.behaviors])
        return [own.imitation for own in merged if own.imitation]

    @property
    def step_limit(self) -> int | None:
        return self.steps or (None if self.seconds else DEFAULT_STEPS)

    @property
    def freeze_timeout(self) -> float:
        """How long one step may take before its engine is restarted."""
        return self.timeout if "timeout" in self.model_fields_set else FREEZE_TIMEOUT

    @property
    def engine_count(self) -> int:
        return self.engines or min(engines_for(core_count()), MAX_DEFAULT_ENGINES)


def engines_for(cores: int) -> int:
    """One engine for each core, until the learner would need a core of its own."""
    return cores if cores <= 3 else cores - 1


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, cpu_quota() or cores or 1)


def _changes_expert(settings: Mapping[str, Any], imitation: Mapping[str, Any]) -> bool:
    before = settings.get("imitation")
    return isinstance(before, Mapping) and imitation.get("expert") not in (
        None,
        before.get("expert"),
    )


def amended(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A new limit replaces both of the old ones."""
    if changes.keys() & LIMITS:
        base = {key: value for key, value in base.items() if key not in LIMITS}
    return merge(base, changes)


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, table by table. None means not given."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            if key == "imitation" and isinstance(value, Mapping) and _changes_expert(merged, value):
                merged[key] = dict(value)  # One expert's options mean nothing to another.
            elif isinstance(value, Mapping) and isinstance(merged.get(key, {}), Mapping):
                merged[key] = merge(merged.get(key, {}), value)
            elif value is not None:
                merged[key] = value
    return merged
