"""Runs the trials that a folder lacks, then reports all that it holds."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gdgym
from gdgym.errors import GdgymError
from gdgym.mapf.bench.data import content_hash
from gdgym.mapf.bench.report import Report
from gdgym.mapf.bench.results import Record, Results, Setup
from gdgym.mapf.bench.scores import Score
from gdgym.mapf.bench.settings import BenchSettings
from gdgym.mapf.bench.suites import Suite, open_suite
from gdgym.mapf.bench.trial import Trial
from gdgym.mapf.bench.workers import run_trials
from gdgym.mapf.solver_names import POLICIES, SCENE_SOLVERS, SOLVERS
from gdgym.mapf.solvers import SolverSettings
from gdgym.runs.config import core_count
from gdgym.runs.folder import write_whole


@dataclass(frozen=True)
class Findings:
    file: Path
    ran: int
    """The trials that were not in the folder already."""
    report: Report

    def as_json(self) -> dict[str, Any]:
        return {"report": str(self.file), "ran": self.ran, **self.report.as_json()}


def bench(settings: BenchSettings, show: Callable[[int, int], None]) -> Findings:
    """`show` is told how many trials are done, and how many there are to do."""
    suite = open_suite(settings)
    setups = [_setup(s, suite.identity, settings) for s in SOLVERS if s in settings.solvers]
    trials = _trials(setups, suite, settings)
    results = Results(settings.out)
    for setup in setups:
        results.add(setup)
    held = {(r.setup, r.cell, r.index) for records in results.read().values() for r in records}
    trials = [trial for trial in trials if (trial.setup, trial.cell, trial.index) not in held]
    done = 0

    def finished(record: Record) -> None:
        nonlocal done
        results.add(record)
        done += 1
        show(done, len(trials))

    run_trials(trials, settings.jobs or core_count(), finished)
    with results.lock:  # So that of two runs, the report that stays has the results of both.
        report = suite.report(_scores(results, setups, suite.identity))
        for name, content in report.files().items():
            write_whole(settings.out / name, content)
    return Findings(settings.out / report.FILE, done, report)


def _setup(solver: str, data: str, settings: BenchSettings) -> Setup:
    searches = solver not in SCENE_SOLVERS  # The scene is bounded by steps alone.
    return Setup(
        solver=solver,
        data=data,
        seed=settings.seed,
        version=gdgym.__version__,
        model=content_hash([settings.models[solver]]) if solver in POLICIES else None,
        seconds=settings.seconds if searches else None,
        megabytes=settings.megabytes if searches else None,
        inflation=settings.inflation if solver == "odrm" else None,
    )


def _trials(setups: list[Setup], suite: Suite, settings: BenchSettings) -> list[Trial]:
    by_solver = {setup.solver: setup for setup in setups}
    trials = []
    for name, cell, instances in suite.tasks():
        solver = SolverSettings(name, settings.inflation, settings.models.get(name), settings.godot)
        trials += [Trial(by_solver[name], solver, cell, *item) for item in enumerate(instances)]
    if not trials:
        raise GdgymError("No cell has these sizes, densities and teams. Choose more of them.")
    # Every cell's first instance comes early, so that a run that is cut short covers them all.
    return sorted(trials, key=lambda trial: trial.index)


def _scores(results: Results, ours: list[Setup], data: str) -> dict[str, Score]:
    """Our own setups, and for each other solver the last that was run on the same data."""
    held = results.read()
    latest = {setup.solver: setup for setup in [*held, *ours] if setup.data == data and held[setup]}
    return {name: Score(latest[name], held[latest[name]]) for name in SOLVERS if name in latest}
