"""Runs the trials that a folder lacks, then reports all that it holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gdgym
from gdgym.errors import GdgymError
from gdgym.mapf.bench import protocol
from gdgym.mapf.bench.data import Folder, Generated, content_hash
from gdgym.mapf.bench.plots import draw_plots
from gdgym.mapf.bench.protocol import Cell
from gdgym.mapf.bench.results import Record, Results, Setup
from gdgym.mapf.bench.scores import Rates, Score, by_density
from gdgym.mapf.bench.tables import write_report
from gdgym.mapf.bench.trial import Trial
from gdgym.mapf.bench.workers import run_trials
from gdgym.mapf.instance import Limits
from gdgym.mapf.solver_names import PRIMAL, SOLVERS
from gdgym.mapf.solvers import SolverSettings
from gdgym.runs.config import core_count
from gdgym.runs.folder import RUNS, write_whole

REPORT = "report.md"


@dataclass(frozen=True)
class BenchSettings:
    data: Path | None = None
    """None generates the instances."""
    solvers: Sequence[str] = SOLVERS
    model: Path | None = None
    godot: Path | None = None
    out: Path = RUNS / "mapf_bench"
    jobs: int | None = None
    seconds: float = protocol.SECONDS
    megabytes: int = Limits.megabytes
    inflation: float = protocol.INFLATION
    instances: int | None = None
    """In each cell. None follows the protocol."""
    sizes: Sequence[int] = tuple(protocol.LARGEST_TEAMS)
    densities: Sequence[float] = protocol.DENSITIES
    teams: Sequence[int] = protocol.TEAMS
    seed: int = 0


@dataclass(frozen=True)
class Findings:
    report: Path
    ran: int
    """The trials that were not in the folder already."""
    scores: dict[str, Score]
    published: Rates

    def as_json(self) -> dict[str, Any]:
        solvers = {
            name: {
                "success": by_density(score.rates().items()),
                "path_length": by_density((c, v) for (c, _), v in score.stretches().items()),
                "cells": len(score.rates()),
                "instances": len(score.records),
                "invalid": score.invalid,
                "setup": score.setup.model_dump(),
            }
            for name, score in self.scores.items()
        }
        published = by_density(self.published.items()) if self.published else None
        return {
            "report": str(self.report),
            "ran": self.ran,
            "solvers": solvers,
            "published": published,
        }


def bench(settings: BenchSettings, show: Callable[[int, int], None]) -> Findings:
    """`show` is told how many trials are done, and how many there are to do."""
    data = Folder(settings.data) if settings.data else Generated(settings.seed)
    identity, published = data.identity(), data.published()
    setups = [_setup(name, identity, settings) for name in SOLVERS if name in settings.solvers]
    trials = _trials(setups, data, settings)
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
        scores = _scores(results, setups, identity)
        cells = {record.cell for score in scores.values() for record in score.records}
        published = {cell: rate for cell, rate in published.items() if cell in cells}
        pictures = draw_plots(scores, published)
        for name, picture in pictures.items():
            write_whole(settings.out / name, picture)
        write_whole(settings.out / REPORT, write_report(scores, published, pictures).encode())
    return Findings(settings.out / REPORT, done, scores, published)


def _setup(solver: str, data: str, settings: BenchSettings) -> Setup:
    setup = Setup(solver=solver, data=data, seed=settings.seed, version=gdgym.__version__)
    if solver != PRIMAL:
        inflation = settings.inflation if solver == "odrm" else None
        limits = {"seconds": settings.seconds, "megabytes": settings.megabytes}
        return setup.model_copy(update={**limits, "inflation": inflation})
    from gdgym.mapf.policy_solver import shipped_model

    model = settings.model or shipped_model(solver)
    if not model.is_file():
        raise GdgymError(f"There is no policy at {model}. Name one with --model.")
    return setup.model_copy(update={"model": content_hash([model])})


def _trials(setups: list[Setup], data: Folder | Generated, settings: BenchSettings) -> list[Trial]:
    trials = []
    for cell in filter(lambda cell: _is_chosen(cell, settings), protocol.CELLS):
        counts = {setup: settings.instances or cell.instances(setup.solver) for setup in setups}
        instances = data.instances(cell, max(counts.values()))
        for setup, count in counts.items():
            solver = SolverSettings(
                setup.solver, settings.inflation, settings.model, settings.godot
            )
            trials += [Trial(setup, solver, cell, *item) for item in enumerate(instances[:count])]
    if not trials:
        raise GdgymError("No cell has these sizes, densities and teams. Choose more of them.")
    # Every cell's first instance comes early, so that a run that is cut short covers them all.
    return sorted(trials, key=lambda trial: trial.index)


def _is_chosen(cell: Cell, settings: BenchSettings) -> bool:
    return (
        cell.size in settings.sizes
        and cell.density in settings.densities
        and cell.agents in settings.teams
    )


def _scores(results: Results, ours: list[Setup], data: str) -> dict[str, Score]:
    """Our own setups, and for each other solver the last that was run on the same data."""
    held = results.read()
    latest = {setup.solver: setup for setup in [*held, *ours] if setup.data == data and held[setup]}
    return {name: Score(latest[name], held[latest[name]]) for name in SOLVERS if name in latest}
