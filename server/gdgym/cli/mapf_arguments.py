"""The options of `gdgym mapf`."""

from argparse import ArgumentParser

from gdgym.cli.values import between, path
from gdgym.mapf.bench.protocol import DENSITIES, INFLATION, LARGEST_TEAMS, SECONDS
from gdgym.mapf.solver_names import SOLVERS


def add_solve_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--map", type=path, required=True, metavar="FILE", help="a MovingAI .map file")
    add("--scen", type=path, required=True, metavar="FILE", help="a MovingAI .scen file")
    add("--agents", type=int, metavar="N", help="the scenario's first N lines (default: all)")
    add("--solver", type=str.lower, required=True, choices=SOLVERS)
    add(
        "--max-steps",
        type=between(int, 1, 1_000_000),
        metavar="N",
        help="a longer plan is no solution; without it, solvers that do not search stop at 1,000",
    )
    _add_solver_options(parser, "10, and none for primal, guided and shield", 1)


def add_bench_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        nargs="?",
        type=path,
        metavar="DATA",
        help="a folder of PRIMAL's or POGEMA's worlds; none generates PRIMAL's kind",
    )
    for option, name, kind, choices in (
        ("--solver", "solvers", str.lower, SOLVERS),
        ("--sizes", "sizes", int, tuple(LARGEST_TEAMS)),
        ("--densities", "densities", float, DENSITIES),
    ):
        add(
            option,
            dest=name,
            type=kind,
            choices=choices,
            nargs="+",
            action="extend",
            metavar=name[0].upper(),
            help=f"any of {' '.join(map(str, choices))} (default: all)",
        )
    add(
        "--teams",
        type=int,
        nargs="+",
        action="extend",
        metavar="T",
        help="any of 4 8 16 ... 1024, or for POGEMA of 8 16 24 32 48 64 (default: all)",
    )
    add(
        "--instances",
        type=between(int, 1, 1000),
        metavar="N",
        help="per cell (default: 3 or 10, and all for POGEMA)",
    )
    add("--out", type=path, metavar="DIR", help="adds to what is there (default: runs/mapf_bench)")
    add("--jobs", type=between(int, 1, 60), metavar="N", help="processes (default: one per core)")
    _add_solver_options(parser, f"{SECONDS:g}; never for primal, guided and shield", INFLATION)


def _add_solver_options(parser: ArgumentParser, seconds: str, inflation: float) -> None:
    add = parser.add_argument
    add(
        "--model",
        type=path,
        action="append",
        metavar="FILE",
        help="an .onnx file of primal or guided, once for each (default: the shipped ones)",
    )
    for option, kind, metavar, text in (
        ("--seconds", between(float, 0.001, 1_000_000), "S", f"time limit (default: {seconds})"),
        ("--megabytes", between(int, 1, 1_000_000), "N", "a planner's memory (default: 2,048)"),
        ("--inflation", between(float, 1, 1000), "X", f"for odrm (default: {inflation:g})"),
        ("--seed", between(int, 0, 2**31 - 1), "N", "default: 0"),
    ):
        add(option, type=kind, metavar=metavar, help=text)
