"""The commands of `gdgym mapf`: each hands its arguments on, and words the result."""

from argparse import Namespace
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from gdgym.cli.shared import Result, check_model
from gdgym.errors import GdgymError
from gdgym.mapf.solver_names import PRIMAL, SOLVERS


def run_mapf(args: Namespace) -> Result:
    return _solve(args) if args.action == "solve" else _bench(args)


def _given(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _check_options(args: Namespace, solvers: Collection[str]) -> None:
    for option, solver in (("model", PRIMAL), ("inflation", "odrm")):
        if _given(args, option) and solver not in solvers:
            raise GdgymError(f"--{option} is only for --solver {solver}. Leave it out.")
    if args.model:
        check_model(args.model)


def _solve(args: Namespace) -> Result:
    from gdgym.mapf.solve import solve_files
    from gdgym.mapf.solvers import SolverSettings

    _check_options(args, [args.solver])
    settings = SolverSettings(args.solver, **_given(args, "inflation", "model", "godot"))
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
    from gdgym.mapf.bench.run import BenchSettings, bench
    from gdgym.mapf.bench.tables import success_table

    _check_options(args, args.solvers or SOLVERS)
    settings = BenchSettings(**_given(args, *(field.name for field in fields(BenchSettings))))
    with ProgressDisplay() as display:
        found = bench(settings, lambda n, of: display.update(n / of, f"{n:,} of {of:,} trials"))
    lines = ["Mean success over cells, %", success_table(found.scores, found.published)]
    for name, score in found.scores.items():
        if score.invalid:
            lines.append(f"Warning: {score.invalid} of {name}'s plans broke a rule, and failed.")
    return found.as_json(), "\n".join([*lines, f"Tables and plots: {found.report}"])
