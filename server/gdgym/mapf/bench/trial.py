"""One solver on one instance."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from gdgym.mapf.bench.pogema_rules import PogemaCell, pogema_cost
from gdgym.mapf.bench.results import AnyCell, Record, Setup
from gdgym.mapf.grid import distances_to, neighbours_of
from gdgym.mapf.instance import Instance, Limits, Paths
from gdgym.mapf.solvers import Solver, SolverSettings, open_solver
from gdgym.mapf.validate import InvalidPlanError


@dataclass(frozen=True)
class Trial:
    setup: Setup
    settings: SolverSettings
    cell: AnyCell
    index: int
    instance: Instance


@contextmanager
def trial_runner() -> Iterator[Callable[[Trial], Record]]:
    """Opens each solver when it is first needed, and keeps it."""
    solvers: dict[SolverSettings, Solver] = {}
    with ExitStack() as stack:

        def run(trial: Trial) -> Record:
            if trial.settings not in solvers:
                solvers[trial.settings] = stack.enter_context(open_solver(trial.settings))
            return _run(trial, solvers[trial.settings])

        yield run


def _run(trial: Trial, solver: Solver) -> Record:
    setup, steps = trial.setup, trial.cell.max_steps
    limits = Limits(setup.seconds or math.inf, setup.megabytes or Limits.megabytes, steps)
    record = Record(setup=setup, cell=trial.cell, index=trial.index, solved=False, reason=None)
    try:
        outcome = solver.solve(trial.instance, limits, setup.seed + trial.index, steps)
    except InvalidPlanError as error:
        fault = {"invalid": True, "reason": str(error), "pogema_cost": _pogema_cost(trial, None)}
        return record.model_copy(update=fault)
    found = {
        "solved": outcome.solved,
        "reason": outcome.reason,
        "seconds": outcome.seconds,
        "pogema_cost": _pogema_cost(trial, outcome.paths),
    }
    if (verdict := outcome.verdict) and verdict.solved:
        found |= {
            "makespan": verdict.makespan,
            "sum_of_costs": verdict.sum_of_costs,
            "shortest": _shortest(trial.instance),
        }
    return record.model_copy(update=found)


def _pogema_cost(trial: Trial, paths: Paths | None) -> int | None:
    return pogema_cost(trial.instance, paths) if isinstance(trial.cell, PogemaCell) else None


def _shortest(instance: Instance) -> int:
    neighbours = neighbours_of(instance.walls)
    return sum(
        int(distances_to(neighbours, instance.goals[agent : agent + 1])[0, start])
        for agent, start in enumerate(instance.starts)
    )
