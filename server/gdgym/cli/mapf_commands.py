"""The commands of `gdgym mapf`: each hands its arguments on, and words the result."""

from argparse import Namespace
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

from gdgym.cli.shared import Result, check_model
from gdgym.errors import GdgymError
from gdgym.mapf.policy_models import choose_models
from gdgym.mapf.solver_names import POLICIES, SOLVERS


def run_mapf(args: Namespace) -> Result:
    return _solve(args) if args.action == "solve" else _bench(args)


def _given(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _check_options(args: Namespace, solvers: Collection[str]) -> None:
    for option, users in (("model", POLICIES), ("inflation", ("odrm",))):
        if _given(args, option) and set(users).isdisjoint(solvers):
            raise GdgymError(f"--{option} is only for --solver {' or '.join(users)}. Leave it out.")


def _models(args: Namespace, solvers: Collection[str]) -> dict[str, Path]:
    return choose_models([check_model(path) for path in args.model or ()], solvers)


def _solve(args: Namespace) -> Result:
    from gdgym.mapf.solve import solve_files
    from gdgym.mapf.solvers import SolverSettings

    _check_options(args, [args.solver])
    model = _models(args, [args.solver]).get(args.solver)
    settings = SolverSettings(args.solver, model=model, **_given(args, "inflation", "godot"))
    limits = _given(args, "max_steps", "seconds", "megabytes", "seed")
    found = solve_files(args.map, args.scen, args.agents, settings, **limits)
    if not found.solved:
        return vars(found), f"Not solved: {found.reason}."
    return vars(found), (
        f"Solved in {found.seconds:.2f} s: sum of costs {found.sum_of_costs:,}, "
        f"makespan {found.makespan:,}. Add --json for the paths."
    )


def _bench(args: Namespace) -> Result:
    from gdgym.cli.progress import ProgressDisplay
    from gdgym.mapf.bench.run import bench
    from gdgym.mapf.bench.settings import BenchSettings

    solvers = args.solvers or SOLVERS
    _check_options(args, solvers)
    options = (field.name for field in fields(BenchSettings) if field.name != "models")
    settings = BenchSettings(models=_models(args, solvers), **_given(args, *options))
    with ProgressDisplay() as display:
        found = bench(settings, lambda n, of: display.update(n / of, f"{n:,} of {of:,} trials"))
    return found.as_json(), f"{found.report.summary()}\nThe full report: {found.file}"
