"""The training loop: collect, update, save."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

import numpy as np
import torch

from gdgym.engine.engine import Engine
from gdgym.errors import GdgymError
from gdgym.learn.algorithms import LEARNERS, Learner
from gdgym.learn.collector import Collector, Harvest
from gdgym.learn.export import export_policy
from gdgym.learn.policy import Policy
from gdgym.runs import folder as files
from gdgym.runs.checkpoint import Checkpoint, RunState
from gdgym.runs.config import TrainConfig
from gdgym.runs.curve import draw_curves
from gdgym.runs.interrupt import on_interrupt, unwind
from gdgym.runs.metrics import Metrics
from gdgym.runs.seeds import derive_seed
from gdgym.runs.summary import BehaviorSummary, Progress, Summary
from gdgym.runs.trial import prefers_sampling, run_trials
from gdgym.spec import BehaviorSpec

SAVE_SECONDS = 50.0


def _use_one_core() -> None:
    """Small networks gain nothing from more, and the engines need them. Each thread must ask."""
    torch.set_num_threads(1)
    torch.get_num_threads()  # Applies the setting to this thread's own maths library.


class Trainer:
    """Trains every behaviour in the engines' scene, each to its own file in `folder`."""

    def __init__(
        self, engines: Sequence[Engine], config: TrainConfig, folder: Path, start: Checkpoint | None
    ) -> None:
        _use_one_core()
        agents = sum(sum(engine.tally().agents.values()) for engine in engines)
        learning = config.learning.completed(config.algo, agents)
        self._config = config.model_copy(update={"learning": learning})
        self._engines = engines
        self._folder = folder
        self._stop = threading.Event()
        self._learners: dict[str, Learner] = {}
        self._trials: dict[str, dict[str, float]] = {}
        self._state = start.state.model_copy() if start else RunState(config={})
        self._state.config = config.model_dump(exclude_unset=True)
        for spec in self._state.behaviors if start else ():
            self._learner(spec).load_arrays(start.arrays[spec.name] if start else {})
        for block in engines[0].frame():
            self._learner(block.spec)
        self._metrics = Metrics(folder / files.TENSORBOARD, self._state.curves)

    @property
    def policies(self) -> dict[str, Policy]:
        return {name: learner.network for name, learner in self._learners.items()}

    def run(self, report: Callable[[Progress], None]) -> Summary:
        """Trains to the limit or until interrupted. Whatever ends it, the work so far is saved."""
        first_step = self._state.steps
        with closing(self._metrics):
            try:
                with on_interrupt(self._ask_to_stop):
                    self._train(report)
                    if not self._stop.is_set():
                        self._save()
                        self._compare_ways_of_acting()
            except (Exception, KeyboardInterrupt) as error:
                if self._state.steps == first_step:
                    raise
                summary = self._finish(interrupted=True)
                if isinstance(error, KeyboardInterrupt):
                    return summary
                if isinstance(error, GdgymError):
                    error.args = (f"{error}\nThe training so far is in {self._folder}.",)
                raise
            return self._finish(interrupted=self._stop.is_set())

    def _ask_to_stop(self) -> None:
        """Stops between updates. Asked again, it gives up on a game that is stuck."""
        if self._stop.is_set():
            unwind()
        self._stop.set()

    def _compare_ways_of_acting(self) -> None:
        self._trials = run_trials(
            self._engines,
            self.policies,
            self._new_policy,
            self._state.steps,
            self._config,
            self._stop,
        )

    def _train(self, report: Callable[[Progress], None]) -> None:
        config, state = self._config, self._state
        random = np.random.default_rng(derive_seed(config.seed, "noise", state.steps))
        collector = Collector(self._engines, self._new_policy, random, self._stop)
        began = saved = time.perf_counter()
        earlier_seconds = state.seconds
        # Not a `with` block, which would wait for a collector whose game is stuck.
        thread = ThreadPoolExecutor(1, "collector", _use_one_core)

        def collect_after(steps: int) -> Future[Harvest] | None:
            state.seconds = earlier_seconds + time.perf_counter() - began
            size = self._next_rollout(steps)
            if size <= 0 or self._stop.is_set():
                return None
            collector.copy_weights(self.policies)
            return thread.submit(collector.collect, size)

        overlap = LEARNERS[config.algo].policy_lag > 0
        upcoming = collect_after(state.steps)
        try:
            while upcoming:
                while not wait([upcoming], 0.2).done:  # An endless wait ignores Ctrl+C on Windows.
                    pass
                harvest = upcoming.result()
                specs = {name: policy.spec for name, policy in collector.policies.items()}
                upcoming = collect_after(state.steps + harvest.steps) if overlap else None
                self._learn(harvest, specs)
                state.seconds = earlier_seconds + time.perf_counter() - began
                rate = state.steps / state.seconds
                report(Progress(self._fraction(), state.steps, rate, self._metrics.mean_returns))
                if time.perf_counter() - saved > SAVE_SECONDS:
                    self._save()
                    saved = time.perf_counter()
                if not overlap:
                    upcoming = collect_after(state.steps)
        except BaseException:
            self._stop.set()
            raise
        finally:
            thread.shutdown(wait=False)

    def _next_rollout(self, steps: int) -> int:
        """How many steps to collect once `steps` are in hand. 0 when the run is over."""
        config, state = self._config, self._state
        size = config.learning.rollout_steps or 0
        if config.step_limit:
            size = min(size, config.step_limit - steps)
        if config.seconds and steps:
            # Leave time to collect it and learn from it, so that the limit is not overrun.
            size = size if state.seconds * (1 + 3 * size / steps) < config.seconds else 0
        return size

    def _learn(self, harvest: Harvest, specs: dict[str, BehaviorSpec]) -> None:
        reports = {
            name: self._learner(specs[name]).update(rollout, self._fraction())
            for name, rollout in harvest.rollouts.items()
        }
        self._state.steps += harvest.steps
        self._metrics.record(self._state.steps, harvest, reports)

    def _fraction(self) -> float:
        by_steps = self._state.steps / (self._config.step_limit or np.inf)
        return min(max(by_steps, self._state.seconds / (self._config.seconds or np.inf)), 1.0)

    def _new_policy(self, spec: BehaviorSpec) -> Policy:
        return Policy(
            spec, self._config.network, derive_seed(self._config.seed, "weights", spec.name)
        )

    def _learner(self, spec: BehaviorSpec) -> Learner:
        if spec.name not in self._learners:
            seed = derive_seed(self._config.seed, "batches", spec.name, self._state.steps)
            learner = LEARNERS[self._config.algo]
            self._learners[spec.name] = learner(self._new_policy(spec), self._config.learning, seed)
        return self._learners[spec.name]

    def _samples(self, name: str) -> bool:
        return prefers_sampling(self._trials.get(name, {}))

    def _save(self) -> None:
        self._metrics.flush()
        self._state.behaviors = [policy.spec for policy in self.policies.values()]
        arrays = {name: learner.to_arrays() for name, learner in self._learners.items()}
        Checkpoint(self._state, arrays).save(self._folder / files.CHECKPOINT)
        for name, policy in self.policies.items():
            content = export_policy(policy.for_play(), self._samples(name))
            files.write_whole(self._folder / f"{name}.onnx", content)

    @on_interrupt(lambda: None)  # Nothing may cut the last save short.
    def _finish(self, interrupted: bool) -> Summary:
        self._save()
        state = self._state
        summary = Summary(
            folder=str(self._folder),
            steps=state.steps,
            seconds=state.seconds,
            steps_per_second=state.steps / state.seconds if state.steps else 0.0,
            engine_restarts=0,
            interrupted=interrupted,
            behaviors={
                name: BehaviorSummary(
                    model=f"{name}.onnx",
                    mean_return=self._metrics.mean_returns.get(name),
                    sample=self._samples(name),
                    trial_returns=self._trials.get(name, {}),
                )
                for name in self._learners
            },
            config=self._config.model_dump() | {"engines": len(self._engines)},
        )
        files.write_whole(self._folder / files.SUMMARY, summary.model_dump_json(indent=2).encode())
        files.write_whole(self._folder / files.CURVE, draw_curves(state.curves))
        return summary
