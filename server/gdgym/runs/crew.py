"""Some engines and copies of the policies: what plays while a trainer learns."""

import threading
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from gdgym.bridge.tally import Tally
from gdgym.engine.engine import Engine
from gdgym.learn.collector import Collector, Harvest
from gdgym.learn.expert import Expert, Experts
from gdgym.learn.matches import Match
from gdgym.learn.policy import Policy
from gdgym.runs.config import TrainConfig
from gdgym.runs.policies import new_policy
from gdgym.runs.seeds import derive_seed
from gdgym.runs.trial import run_trials
from gdgym.spec import BehaviorSpec


class Crew(Protocol):
    """`collect` and `try_out` run on a thread of their own, and never beside `begin`."""

    stop: threading.Event
    """Ends a collection or a trial early."""

    @property
    def size(self) -> int:
        """How many engines there are."""

    @property
    def restarts(self) -> int: ...

    def survey(self) -> tuple[list[Tally], list[BehaviorSpec]]:
        """A tally from each engine, and the behaviours that have decided so far."""

    def begin(self, lesson: int, steps: int) -> None:
        """Drops unfinished trajectories. `steps`, the run's so far, goes into the seeds."""

    def copy_weights(self, policies: Mapping[str, Policy]) -> None: ...

    def collect(self, steps: int, matches: Sequence[Match | None]) -> Harvest: ...

    def try_out(self, policies: Mapping[str, Policy], steps: int) -> dict[str, dict[str, float]]:
        """Runs the closing trials of policies that were trained for `steps`."""

    def logs(self) -> list[list[str]]:
        """The latest lines that each engine printed. Never waits for one."""


class LocalCrew:
    """On this machine. `lesson` is the one that the engines were started in."""

    def __init__(
        self, engines: Sequence[Engine], config: TrainConfig, experts: Experts, lesson: int
    ) -> None:
        self.stop = threading.Event()
        self._engines = engines
        self._config = config
        self._experts = experts
        self._lesson = lesson
        self._collector: Collector

    @property
    def size(self) -> int:
        return len(self._engines)

    @property
    def restarts(self) -> int:
        return sum(engine.restarts for engine in self._engines)

    def survey(self) -> tuple[list[Tally], list[BehaviorSpec]]:
        scenes = [engine.tally() for engine in self._engines]
        return scenes, [block.spec for block in self._engines[0].frame()]

    def begin(self, lesson: int, steps: int) -> None:
        config = self._config
        if lesson != self._lesson:  # Loaded afresh, so that a parameter read only once changes too.
            self._lesson = lesson
            params = config.launch_for(lesson)["params"]
            for index, engine in enumerate(self._engines):
                seed = derive_seed(config.seed, "lesson", index, steps)
                engine.reset({"params": params, "seed": seed})
        random = np.random.default_rng(derive_seed(config.seed, "noise", steps))

        def new_expert(spec: BehaviorSpec) -> Expert | None:
            settings = config.for_behavior(spec.name).imitation
            if settings is None:
                return None
            return self._experts[settings.expert](settings, random.spawn(1)[0])

        self._collector = Collector(
            self._engines,
            partial(new_policy, config),
            random,
            self.stop,
            new_expert=new_expert if config.imitations else None,
        )

    def copy_weights(self, policies: Mapping[str, Policy]) -> None:
        self._collector.copy_weights(policies)

    def collect(self, steps: int, matches: Sequence[Match | None]) -> Harvest:
        return self._collector.collect(steps, matches)

    def try_out(self, policies: Mapping[str, Policy], steps: int) -> dict[str, dict[str, float]]:
        return run_trials(self._engines, policies, steps, self._config, self.stop)

    def logs(self) -> list[list[str]]:
        return [engine.output() for engine in self._engines]
