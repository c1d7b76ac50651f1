"""The training loop: collect, update, save."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from gdgym.errors import ClosedError, GdgymError
from gdgym.learn.algorithms import LEARNERS
from gdgym.learn.collector import Harvest
from gdgym.runs.crew import Crew
from gdgym.runs.interrupt import on_interrupt, unwind
from gdgym.runs.policies import use_one_core
from gdgym.runs.recorder import Recorder
from gdgym.runs.run import Run
from gdgym.runs.summary import Progress, Summary

SAVE_SECONDS = 25.0
REPORT_SECONDS = 0.5
# Docker kills a container 10 s after asking it to stop.
STOP_SECONDS = 3.0

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class _Collection:
    """A rollout that is being played, and in which lesson."""

    harvest: Future[Harvest]
    lesson: int


class _Pace:
    """How long a step takes, leaving out the rollouts in which an engine was restarted."""

    def __init__(self, seconds: float, steps: int) -> None:
        self._seconds = self._last_time = seconds
        self._steps = steps
        self._restarts = 0

    def note(self, now: float, steps: int, restarts: int) -> None:
        if restarts == self._restarts:
            self._seconds += now - self._last_time
            self._steps += steps
        self._last_time, self._restarts = now, restarts

    def seconds_for(self, steps: int) -> float:
        return steps * self._seconds / self._steps if self._steps else 0.0


class Trainer:
    """Trains every behaviour in the crew's scene. Setting `save_requested` has it saved soon."""

    def __init__(
        self, run: Run, crew: Crew, recorder: Recorder, save_requested: threading.Event
    ) -> None:
        self._run = run
        self._crew = crew
        self._recorder = recorder
        self._save_requested = save_requested
        self._thread = ThreadPoolExecutor(1, "collector", use_one_core)
        self._lesson = run.curriculum.lesson
        self._clock_origin = self._saved_at = 0.0
        self._give_up_at = math.inf
        self._pace = _Pace(run.state.seconds, run.state.steps)

    def run(self, report: Callable[[Progress], None]) -> Summary:
        """Trains to the limit or until interrupted. Whatever ends it, the work so far is saved."""
        run, crew, recorder = self._run, self._crew, self._recorder
        first_step = run.state.steps
        try:
            with on_interrupt(self._ask_to_stop):
                if not first_step:
                    recorder.save()
                self._train(report)
                if run.config.sample is None and not crew.stop.is_set():
                    recorder.save()
                    trials = self._thread.submit(crew.try_out, run.policies, run.state.steps)
                    recorder.trials = self._await(trials)
        except (KeyboardInterrupt, ClosedError):
            crew.stop.set()
        except Exception as error:
            crew.stop.set()
            if run.state.steps > first_step:
                recorder.finish(interrupted=True)
                if isinstance(error, GdgymError):
                    error.args = (f"{error}\nThe training so far is in {recorder.folder}.",)
            elif not first_step:
                recorder.discard()  # So that the next try can have the same --out.
            raise
        finally:
            self._thread.shutdown(wait=False)  # Its game may be stuck.
        return recorder.finish(interrupted=crew.stop.is_set())

    def _ask_to_stop(self) -> None:
        """Stops between updates. Asked again, it stops at once."""
        if self._crew.stop.is_set():
            unwind()
        self._crew.stop.set()

    def _train(self, report: Callable[[Progress], None]) -> None:
        run, state = self._run, self._run.state
        self._crew.begin(self._lesson, state.steps)
        self._saved_at, reported = time.perf_counter(), -math.inf
        self._clock_origin = self._saved_at - state.seconds
        overlap = LEARNERS[run.config.algo].policy_lag > 0
        upcoming = self._collect_after(state.steps)
        while current := upcoming:
            harvest = self._await(current.harvest)
            self._pace.note(self._elapsed(), harvest.steps, self._crew.restarts)
            for spec in harvest.specs:
                run.learner(spec)
            if overlap:
                upcoming = self._collect_after(state.steps + harvest.steps)
            run.learn(harvest, current.lesson)
            now = time.perf_counter()
            state.seconds = self._elapsed()
            if now - reported > REPORT_SECONDS:
                reported = now
                report(self._recorder.publish())
            self._save_if_due()
            if not overlap:
                upcoming = self._collect_after(state.steps)
        state.reached_limit = not self._crew.stop.is_set()
        report(self._recorder.publish())

    def _elapsed(self) -> float:
        return time.perf_counter() - self._clock_origin

    def _await(self, work: Future[Outcome]) -> Outcome:
        """A stuck game holds up neither a save nor a stop."""
        # In short waits, since on Windows an endless one would ignore Ctrl+C.
        while not wait([work], 0.2).done:
            self._save_if_due()
            if self._crew.stop.is_set():
                self._give_up_at = min(self._give_up_at, time.perf_counter() + STOP_SECONDS)
                if time.perf_counter() > self._give_up_at:
                    unwind()
        return work.result()

    def _save_if_due(self) -> None:
        due = time.perf_counter() - self._saved_at > SAVE_SECONDS or self._save_requested.is_set()
        if due and self._recorder.saved_steps != self._run.state.steps:
            self._save_requested.clear()
            self._recorder.save()
            self._saved_at = time.perf_counter()

    def _collect_after(self, steps: int) -> _Collection | None:
        """Starts the rollout that follows `steps`, unless the run is over."""
        run, crew, config = self._run, self._crew, self._run.config
        size = config.learning.rollout_steps or 0
        if config.step_limit:
            size = min(size, config.step_limit - steps)
        # Leave time to collect it and learn from it, so that the limit is not overrun.
        needed = self._elapsed() + self._pace.seconds_for(3 * size) if steps else 0
        if size <= 0 or needed > (config.seconds or math.inf) or crew.stop.is_set():
            return None
        if run.curriculum.lesson != self._lesson:
            self._lesson = run.curriculum.lesson
            crew.begin(self._lesson, run.state.steps)
        crew.copy_weights(run.policies)
        matches = run.league.arrange(run.policies, steps, crew.size) if run.league else []
        return _Collection(self._thread.submit(crew.collect, size, matches), self._lesson)
