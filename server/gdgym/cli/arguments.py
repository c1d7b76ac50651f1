"""The commands and their options. Imports nothing heavy, so that --help answers at once."""

import argparse
from pathlib import Path
from typing import Any

import gdgym
from gdgym.cli import values
from gdgym.cli.mapf_arguments import add_bench_options, add_solve_options

GAME_HELP = "an example's name (ball_chase), a project folder, a .tscn file or an exported game"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gdgym", description=gdgym.__doc__)
    parser.add_argument("--version", action="version", version=f"gdgym {gdgym.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, reports: bool = True, under: Any = commands
    ) -> argparse.ArgumentParser:
        sub: argparse.ArgumentParser = under.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        if reports:
            sub.add_argument("--json", action="store_true", help="print one JSON object")
        return sub

    train = command("train", "train a game's agents and export them as ONNX")
    train.add_argument("game", nargs="?", metavar="GAME", help=f"{GAME_HELP}; none waits for Play")
    train.add_argument("--algo", type=str.lower, metavar="A", help="ppo (default) or a2c")
    train.add_argument("--config", type=values.path, metavar="FILE", help="a TOML file of settings")
    train.add_argument(
        "--steps", type=values.count, metavar="N", help="stop after N steps (default 2.5M)"
    )
    train.add_argument("--seconds", type=float, metavar="S", help="stop after S seconds")
    train.add_argument("--engines", type=int, metavar="N", help="default: from the core count")
    train.add_argument("--device", metavar="D", help="learn on cpu (default), cuda, cuda:1 or mps")
    train.add_argument("--port", type=int, metavar="N", help="first port (default: free ones)")
    train.add_argument(
        "--out", type=values.path, metavar="DIR", help="default: a new folder in runs/"
    )
    train.add_argument("--resume", action="store_true", help="go on with the run in --out")
    train.add_argument(
        "--init-from", type=values.path, metavar="RUN", help="begin with another run's weights"
    )
    train.add_argument("--host", metavar="ADDRESS", help="wait for Play there; needs GDGYM_TOKEN")
    _add_ray_option(train)
    _add_scene_options(train)

    _add_tune_options(command("tune", "search for the settings that train a game best"))

    export = command("export", "write a run's models again, from a checkpoint")
    export.add_argument("run", type=values.path, metavar="RUN", help="a run's folder, or a save")
    export.add_argument("--out", type=values.path, metavar="DIR", help="default: the same folder")
    export.add_argument(
        "--sample", action=argparse.BooleanOptionalAction, help="default: as the run chose"
    )

    evaluate = command("eval", "score a model")
    evaluate.add_argument("game", metavar="GAME", help=GAME_HELP)
    _add_model_option(evaluate)
    evaluate.add_argument("--steps", type=values.count, metavar="N", help="default: 20,000")
    evaluate.add_argument("--in-engine", action="store_true", help="let the game run the model")
    _add_scene_options(evaluate)

    play = command("play", "watch a model play, in a window", reports=False)
    play.add_argument("game", metavar="GAME", help=GAME_HELP)
    _add_model_option(play)
    play.add_argument(
        "--record", type=values.path, metavar="VIDEO", help="an .avi, .ogv or .png file"
    )
    play.add_argument("--seconds", type=float, metavar="S", help="quit after S seconds of play")
    play.add_argument("--overlay", action="store_true", help="show what an agent sees and does")
    _add_scene_options(play)

    check = command("check", "print what a scene's agents observe and do, and what is wrong")
    check.add_argument("game", metavar="GAME", help=GAME_HELP)
    _add_scene_options(check)

    init = command("init", "install or update the addon in a project")
    target = init.add_mutually_exclusive_group()
    target.add_argument("project", type=values.path, nargs="?", default=Path(), metavar="PROJECT")
    target.add_argument(
        "--zip", type=values.path, metavar="FILE", help="write it as a zip for the Asset Library"
    )

    _add_godot_option(command("engine", "print the path of Godot, installing it if needed"))

    mapf = command("mapf", "find paths for many agents on a grid", reports=False)
    actions = mapf.add_subparsers(dest="action", required=True, metavar="ACTION")
    solve = command("solve", "solve a MovingAI scenario", under=actions)
    add_solve_options(solve)
    _add_godot_option(solve)
    bench = command("bench", "compare solvers on PRIMAL's test, or POGEMA's", under=actions)
    add_bench_options(bench)
    _add_godot_option(bench)
    return parser


def _add_tune_options(tune: argparse.ArgumentParser) -> None:
    add = tune.add_argument
    add("game", metavar="GAME", help=GAME_HELP)
    add("--config", type=values.path, metavar="FILE", help="settings, and a [tune] table to vary")
    add(
        "--trials", type=values.between(int, 1, 10_000), default=20, metavar="N", help="in all (20)"
    )
    add("--steps", type=values.count, metavar="N", help="for each trial (default 500k)")
    add("--seconds", type=float, metavar="S", help="for each trial")
    add("--score", metavar="COUNTER", help="one of the scene's (default: the mean return)")
    add("--minimize", action="store_true", help="a lower score is better")
    add("--score-steps", type=values.count, default=20_000, metavar="N", help="default: 20,000")
    add("--algo", type=str.lower, metavar="A", help="ppo (default) or a2c")
    add("--engines", type=int, metavar="N", help="default: from the core count")
    add("--device", metavar="D", help="the learner's: cpu (default), cuda or mps")
    add("--out", type=values.path, metavar="DIR", help="default: a new folder in runs/")
    add("--resume", action="store_true", help="go on with the search in --out")
    _add_ray_option(tune)
    _add_scene_options(tune)


def _add_ray_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ray", metavar="ADDRESS", help="play on a Ray cluster: auto, HOST:PORT or local"
    )


def _add_scene_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same run")
    parser.add_argument(
        "--param",
        type=values.param,
        action="append",
        default=[],
        metavar="K=V",
        help="set one of the scene's parameters; may be repeated",
    )
    parser.add_argument("--arenas", type=int, metavar="N", help="copies of the arena per engine")
    parser.add_argument("--timeout", type=float, metavar="S", help="how long a game may be silent")
    parser.add_argument("--editor", action="store_true", help=argparse.SUPPRESS)
    _add_godot_option(parser)


def _add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=values.path,
        action="append",
        default=[],
        metavar="FILE",
        help="an .onnx file, one for each behavior (default: the scene's own)",
    )


def _add_godot_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--godot", type=Path, metavar="PATH", help="the Godot to use")
