"""The Ray actor: a `LocalCrew` of one engine, on some node."""

import copy
import io
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import ray

from gdgym.bridge.tally import Tally
from gdgym.engine.game import prepare_game
from gdgym.learn.collector import Harvest
from gdgym.learn.expert import Experts
from gdgym.learn.matches import Match
from gdgym.learn.policy import Policy
from gdgym.runs.cluster.parcel import Files, Parcel
from gdgym.runs.config import TrainConfig
from gdgym.runs.crew import LocalCrew
from gdgym.runs.engines import start_engines
from gdgym.runs.policies import new_policy, use_one_core
from gdgym.spec import BehaviorSpec

Weights = dict[str, tuple[BehaviorSpec, dict[str, np.ndarray]]]
Stage = tuple[int, int]
"""The lesson and the steps that `Crew.begin` was last given."""


def weights_of(policies: Mapping[str, Policy]) -> Weights:
    """A copy, since the learner goes on changing its own."""
    return {name: (own.spec, copy.deepcopy(own.to_arrays(""))) for name, own in policies.items()}


@dataclass(frozen=True)
class Assignment:
    parcel: Parcel
    files: "ray.ObjectRef[Files]"
    config: TrainConfig
    experts: Experts
    godot: Path | None
    stage: Stage


@dataclass(frozen=True)
class Pulse:
    restarts: int
    log: list[str] | None
    """None if it is as it was."""
    announced: str


class Worker:
    """`pulse` and `close` may be called while another method runs."""

    def __init__(self) -> None:
        self._running = ExitStack()
        self._announced = sys.stderr = io.StringIO()
        self._policies: dict[str, Policy] = {}
        self._log: list[str] = []
        self._stage: Stage | None = None
        self._started = False

    def start(self, assignment: Assignment) -> tuple[Tally, list[BehaviorSpec]]:
        self._config, self._parcel = assignment.config, assignment.parcel
        entry = self._parcel.unpack(lambda: ray.get(assignment.files))
        game = prepare_game(str(entry), assignment.godot)
        engines = self._running.enter_context(start_engines(game, self._config, *assignment.stage))
        self._crew = LocalCrew(engines, self._config, assignment.experts, assignment.stage[0])
        self._started = True
        (scene,), specs = self._crew.survey()
        return scene, specs

    def collect(
        self, stage: Stage, weights: Weights, steps: int, matches: list[Any]
    ) -> tuple[Harvest, float]:
        """A match has `Weights` for opponents. Also returns the steps played per second."""
        use_one_core()
        if stage != self._stage:
            self._stage = stage
            self._crew.begin(*stage)
        began = time.perf_counter()
        self._crew.copy_weights(self._load(weights, self._policies))
        seated = [m and replace(m, opponents=self._load(m.opponents, {})) for m in matches]
        harvest = self._crew.collect(steps, seated)
        records = {Match(m.side, {}, m.rating): record for m, record in harvest.records.items()}
        return replace(harvest, records=records), harvest.steps / (time.perf_counter() - began)

    def try_out(self, stage: Stage, weights: Weights, steps: int) -> dict[str, dict[str, float]]:
        use_one_core()
        self._crew.begin(*stage)
        return self._crew.try_out(self._load(weights, self._policies), steps)

    def pulse(self) -> Pulse:
        announced, self._announced = self._announced, io.StringIO()
        sys.stderr = self._announced
        if not self._started:
            return Pulse(0, None, announced.getvalue())
        self._parcel.keep()
        before, (self._log,) = self._log, self._crew.logs()
        log = None if self._log == before else self._log
        return Pulse(self._crew.restarts, log, announced.getvalue())

    def close(self) -> None:
        if self._started:
            self._crew.stop.set()
        self._running.close()

    def _load(self, weights: Weights, policies: dict[str, Policy]) -> dict[str, Policy]:
        for name, (spec, arrays) in weights.items():
            if name not in policies:
                policies[name] = new_policy(self._config, spec)
            policies[name].load_arrays(arrays, "")
        return policies
