"""Each command: hands its arguments on, and words the result.

Modules are imported by the command that needs them, to keep the others quick.
"""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gdgym.cli.editor import save_requested
from gdgym.cli.mapf_commands import run_mapf
from gdgym.cli.shared import Result, check_model, given_settings
from gdgym.cli.tune_command import run_tune

if TYPE_CHECKING:
    from gdgym.engine.game import Game


def _models(args: Namespace) -> list[Path]:
    return [check_model(path) for path in args.model]


def _game(args: Namespace) -> "Game":
    from gdgym.engine.game import prepare_game

    return prepare_game(args.game, args.godot, imported=args.editor)


def _train(args: Namespace) -> Result:
    from gdgym.cli.progress import ProgressDisplay
    from gdgym.mapf.recipe import EXPERTS
    from gdgym.runs.folder import BEST
    from gdgym.runs.train import train

    settings = given_settings(args, "algo", "steps", "seconds", "engines", "device", "port", "host")
    with ProgressDisplay() as display:
        summary = train(
            args.game,
            settings,
            args.config,
            args.out,
            args.resume,
            args.godot,
            display.show,
            EXPERTS,
            imported=args.editor,
            init_from=args.init_from,
            save_requested=save_requested,
            ray=args.ray,
        )
    lines = [
        f"{'Stopped after' if summary.interrupted else 'Trained'} {summary.steps:,} steps in "
        f"{summary.seconds:.1f} s ({summary.steps_per_second:,.0f} steps/s)."
    ]
    if summary.engine_restarts:
        lines.append(f"Engines were restarted {summary.engine_restarts:,} times.")
    for name, behavior in summary.behaviors.items():
        lines.append(f"{name}: {_describe(Path(summary.folder, behavior.model), behavior.sample)}")
        if behavior.mean_return is None:
            remedy = "Set done" if summary.godot_rl else "Set max_episode_ticks"
            lines.append(f"  No episode ended. {remedy} to see a return.")
        else:
            lines.append(f"  Its mean return ended at {behavior.mean_return:.2f}.")
        if behavior.best and behavior.best.steps < summary.steps:
            lines.append(
                f"  Its best save, with {behavior.best.score:.2f} at step {behavior.best.steps:,}, "
                f"is {Path(summary.folder, BEST, behavior.model)}."
            )
        if behavior.godot_rl_model:
            lines.append(f"  For godot-rl's addon: {Path(summary.folder, behavior.godot_rl_model)}")
        lines += [f"  It needs a version that {need}." for need in behavior.godot_rl_needs]
        if behavior.godot_rl_obstacle:
            lines.append(f"  godot-rl's addon cannot run it: {behavior.godot_rl_obstacle}.")
        if behavior.gave_up:
            lines.append(
                '  Warning: it ended up earning nothing. See "If it does not learn" in the docs.'
            )
    return summary.model_dump(mode="json"), "\n".join(lines)


def _describe(model: Path, samples: bool) -> str:
    return f"{model} ({'samples its actions' if samples else 'takes its best action'})"


def _export(args: Namespace) -> Result:
    from gdgym.runs.export import export

    models = export(args.run, args.out, args.sample)
    result = {path.stem: {"model": str(path), "sample": sample} for path, sample in models.items()}
    return {"behaviors": result}, "\n".join(map(_describe, models, models.values()))


def _eval(args: Namespace) -> Result:
    from gdgym.runs.config_file import validate
    from gdgym.runs.evaluate import EvalConfig, evaluate

    config = validate(EvalConfig, given_settings(args, "steps", "in_engine"))
    models = _models(args)
    score = evaluate(_game(args), models, config)
    mean = "none ended" if score.mean_return is None else f"mean return {score.mean_return:.2f}"
    lines = [f"{score.steps:,} steps, {score.episodes:,} episodes, {mean}"]
    for name, total in score.stats.items():
        lines.append(
            f"{name}: {round(total, 2):,} ({1000 * total / score.steps:.2f} per 1,000 steps)"
        )
    for name in score.by_heuristic:
        lines.append(f'Warning: "{name}" has no model, so its _heuristic() played.')
    return score.model_dump(), "\n".join(lines)


def _play(args: Namespace) -> Result:
    from gdgym.engine.progress import announce
    from gdgym.runs.config import SceneConfig
    from gdgym.runs.config_file import validate
    from gdgym.runs.play import play

    config = validate(SceneConfig, given_settings(args))
    models, game = _models(args), _game(args)
    play(game, models, config, args.record, args.seconds, args.overlay, announce)
    return {}, f"Recorded {args.record}" if args.record else ""


def _check(args: Namespace) -> Result:
    from gdgym.runs.check import check
    from gdgym.runs.config import SceneConfig
    from gdgym.runs.config_file import validate

    config = validate(SceneConfig, given_settings(args))
    findings = check(_game(args), config)
    lines = []
    for spec in findings.behaviors:
        when = f"every {spec.period} ticks" if spec.period else "on request"
        lines += [
            f"{spec.name}: decides {'when its Sync node asks' if findings.godot_rl else when}",
            f"  observes: {', '.join(map(str, spec.observations))}",
            f"  does: {', '.join(map(str, spec.actions))}",
        ]
    if findings.params:
        lines.append(f"parameters: {', '.join(f'{k}={v}' for k, v in findings.params.items())}")
    if findings.stats:
        lines.append(f"counters: {', '.join(findings.stats)}")
    lines += [f"Warning: {warning}" for warning in findings.warnings]
    lines += [f"Tip: {tip}" for tip in findings.tips]
    if not findings.warnings:
        lines.append(f"Nothing wrong in {findings.steps:,} steps of random play.")
    return findings.model_dump(mode="json"), "\n".join(lines)


def _init(args: Namespace) -> Result:
    from gdgym.engine.addon import install_addon, note_python, write_zip

    if args.zip:
        write_zip(args.zip)
        return {"zip": str(args.zip)}, f"Wrote {args.zip}"
    done = install_addon(args.project)
    note_python()
    lines = [f"{'Installed' if done.written else 'Up to date'}: {done.folder}"]
    lines += [f"Your edited version of a file is kept as {path}" for path in done.kept]
    if done.written:
        lines.append("If the project is open in Godot, reload it.")
    result = {"folder": str(done.folder), "written": done.written, "kept": [*map(str, done.kept)]}
    return result, "\n".join(lines)


def _engine(args: Namespace) -> Result:
    from gdgym.engine.find import find_godot

    path = str(find_godot(args.godot))
    return {"path": path}, path


COMMANDS: dict[str, Callable[[Namespace], Result]] = {
    "train": _train,
    "tune": run_tune,
    "export": _export,
    "eval": _eval,
    "play": _play,
    "check": _check,
    "init": _init,
    "engine": _engine,
    "mapf": run_mapf,
}
