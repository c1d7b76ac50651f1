"""The training loop: collect, update, save."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from gdgym.engine.engine import Engine
from gdgym.errors import ClosedError, GdgymError
from gdgym.learn.algorithms import LEARNERS
from gdgym.learn.collector import Collector, Harvest
from gdgym.learn.expert import Expert, Experts
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.config import TrainConfig
from gdgym.runs.interrupt import on_interrupt, unwind
from gdgym.runs.run import Run
from gdgym.runs.summary import Progress, Summary
from gdgym.runs.trial import run_trials
from gdgym.spec import BehaviorSpec

SAVE_SECONDS = 50.0
REPORT_SECONDS = 0.5


def _use_one_core() -> None:
    """Small networks gain nothing from more, and the engines need them. Each thread must ask."""
    torch.set_num_threads(1)
    torch.get_num_threads()  # Applies the setting to this thread's own maths library.


@dataclass(frozen=True)
class _Collection:
    """A rollout that is being played, and in which lesson."""

    harvest: Future[Harvest]
    lesson: int


class Trainer:
    """Trains every behaviour in the engines' scene, each to its own file in `folder`."""

    def __init__(
        self,
        engines: Sequence[Engine],
        config: TrainConfig,
        folder: Path,
        start: Checkpoint | None,
        experts: Experts,
        game: str,
    ) -> None:
        _use_one_core()
        scenes = [engine.tally() for engine in engines]
        specs = [block.spec for block in engines[0].frame()]
        self._run = Run(config, folder, start, scenes, specs, game)
        self._engines = engines
        self._experts = experts
        self._stop = threading.Event()
        self._thread = ThreadPoolExecutor(1, "collector", _use_one_core)
        self._lesson = self._run.curriculum.lesson
        self._collector = self._new_collector()
        self._clock_origin = 0.0

    def run(self, report: Callable[[Progress], None], save_requested: threading.Event) -> Summary:
        """Trains to the limit or until interrupted. Whatever ends it, the work so far is saved."""
        run, first_step = self._run, self._run.state.steps
        with closing(run.metrics):
            try:
                with on_interrupt(self._ask_to_stop):
                    self._train(report, save_requested)
                    if run.config.sample is None and not self._stop.is_set():
                        run.save()
                        run.trials = run_trials(
                            self._engines,
                            run.policies,
                            run.new_policy,
                            run.state.steps,
                            run.config,
                            self._stop,
                        )
            except (Exception, KeyboardInterrupt) as error:
                self._stop.set()
                if run.state.steps == first_step:
                    raise
                summary = run.finish(interrupted=True)
                if isinstance(error, KeyboardInterrupt | ClosedError):
                    return summary
                if isinstance(error, GdgymError):
                    error.args = (f"{error}\nThe training so far is in {run.folder}.",)
                raise
            finally:
                self._thread.shutdown(wait=False)  # Its game may be stuck.
            return run.finish(interrupted=self._stop.is_set())

    def _ask_to_stop(self) -> None:
        """Stops between updates. Asked again, it gives up on a game that is stuck."""
        if self._stop.is_set():
            unwind()
        self._stop.set()

    def _train(self, report: Callable[[Progress], None], save_requested: threading.Event) -> None:
        run, state = self._run, self._run.state
        saved, reported = time.perf_counter(), -np.inf
        self._clock_origin = saved - state.seconds
        overlap = LEARNERS[run.config.algo].policy_lag > 0
        upcoming = self._collect_after(state.steps)
        while current := upcoming:
            # In short waits, since on Windows an endless one would ignore Ctrl+C.
            while not wait([current.harvest], 0.2).done:
                pass
            harvest = current.harvest.result()
            for policy in self._collector.policies.values():
                run.learner(policy.spec)
            if overlap:
                upcoming = self._collect_after(state.steps + harvest.steps)
            self._learn(harvest, current.lesson)
            state.seconds = time.perf_counter() - self._clock_origin
            now = time.perf_counter()
            if now - reported > REPORT_SECONDS:
                reported = now
                report(progress := run.progress())
                run.publish(progress)
            if now - saved > SAVE_SECONDS or save_requested.is_set():
                save_requested.clear()
                run.save()
                saved = now
            if not overlap:
                upcoming = self._collect_after(state.steps)
        report(run.progress())

    def _collect_after(self, steps: int) -> _Collection | None:
        """Starts the rollout that follows `steps`, unless the run is over."""
        run, config = self._run, self._run.config
        size = config.learning.rollout_steps or 0
        if config.step_limit:
            size = min(size, config.step_limit - steps)
        # Leave time to collect it and learn from it, so that the limit is not overrun.
        needed = (time.perf_counter() - self._clock_origin) * (1 + 3 * size / steps) if steps else 0
        if size <= 0 or needed > (config.seconds or np.inf) or self._stop.is_set():
            return None
        if run.curriculum.lesson != self._lesson:
            self._begin_lesson(run.curriculum.lesson)
        self._collector.copy_weights(run.policies)
        matches = run.league.arrange(run.policies, steps, len(self._engines)) if run.league else []
        harvest = self._thread.submit(self._collector.collect, size, matches)
        return _Collection(harvest, self._lesson)

    def _begin_lesson(self, lesson: int) -> None:
        """Loads the scenes afresh, so that a parameter which is read only once changes too."""
        self._lesson = lesson
        params = self._run.config.launch_for(lesson)["params"]
        for index, engine in enumerate(self._engines):
            engine.reset({"params": params, "seed": self._run.seed_for("lesson", index)})
        self._collector = self._new_collector()

    def _new_collector(self) -> Collector:
        random = np.random.default_rng(self._run.seed_for("noise"))
        config = self._run.config

        def new_expert(spec: BehaviorSpec) -> Expert | None:
            settings = config.for_behavior(spec.name).imitation
            if settings is None:
                return None
            return self._experts[settings.expert](settings, random.spawn(1)[0])

        return Collector(
            self._engines,
            self._run.new_policy,
            random,
            self._stop,
            new_expert=new_expert if config.imitations else None,
        )

    def _learn(self, harvest: Harvest, lesson: int) -> None:
        run = self._run
        reports = {
            name: run.learner(run.policies[name].spec).update(rollout, run.fraction)
            for name, rollout in harvest.rollouts.items()
        }
        run.state.steps += harvest.steps
        run.curriculum.record(lesson, harvest.outcomes, run.fraction)
        if run.config.curriculum:
            run.metrics.gauges["lesson"] = lesson + 1
        if run.league:
            run.metrics.gauges["Elo"] = run.league.rate(harvest.records)
        run.metrics.record(run.state.steps, harvest, reports)
