"""Searches for the settings with which a game trains best."""

import itertools
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gdgym.engine.bundled import MODELS
from gdgym.engine.game import Game, prepare_game
from gdgym.engine.progress import announce
from gdgym.errors import GdgymError
from gdgym.learn.expert import Experts
from gdgym.runs.cluster.connection import connected
from gdgym.runs.config import LIMITS, TrainConfig, merge
from gdgym.runs.config_file import SEARCH_TABLE, read_toml, validate
from gdgym.runs.evaluate import EvalConfig
from gdgym.runs.folder import claim_folder, numbered_folders
from gdgym.runs.scoring import Goal
from gdgym.runs.search import JOURNAL, Findings, Plan, Search
from gdgym.runs.space import DEFAULT_SPACE, Space
from gdgym.runs.summary import Progress, Summary
from gdgym.runs.train import train

DEFAULT_BUDGET = {"steps": 500_000}


def tune(
    game: str,
    settings: Mapping[str, Any],
    goal: Goal,
    trials: int,
    config_file: Path | None = None,
    out: Path | None = None,
    resume: bool = False,
    godot: Path | None = None,
    experts: Experts | None = None,
    ray: str | None = None,
) -> Findings:
    """`settings` are as for `train`, but `steps` and `seconds` are each trial's budget.

    `trials` counts from the search's start. A resumed search keeps its plan.
    """
    prepared = prepare_game(game, godot)
    name = f"{prepared.name}_tune"
    # These are matters of the machine, and not for best.toml.
    machine = {key: settings[key] for key in settings.keys() & {"engines", "device"}}
    given = {key: value for key, value in settings.items() if key not in machine and value != {}}
    is_given = bool(given or config_file or goal != Goal())
    plan = _plan(prepared, given, config_file, goal) if is_given or not resume else None
    if resume:
        out = _folder_to_resume(out, name)
    with claim_folder(out, name, resume) as folder, ExitStack() as running:
        search = Search(folder)
        if search.ended and not resume:
            raise GdgymError(f"{folder} holds a search. Choose another --out, or add --resume.")
        if search.ended and plan and plan != search.plan:
            raise GdgymError(
                "A search cannot change its settings, budget or score, since its trials would not "
                "compare. Resume with the same options or with none, or choose another --out."
            )
        if plan:
            search.plan = plan
        kept = search.plan

        def train_one(config: Path, into: Path, report: Callable[[Progress], None]) -> Summary:
            return train(game, machine, config, into, False, godot, report, experts, ray=ray)

        def score(run: Summary) -> float | None:
            return kept.goal.score(prepared, run, kept.settings)

        try:
            if ray:
                running.enter_context(connected(ray))  # Once, for all the trials.
            while (number := len(search.ended) + 1) <= trials:
                announce(f"Trial {number} of {trials}: {search.run_trial(train_one, score)}")
        except KeyboardInterrupt:
            return search.conclude(interrupted=True)
        findings = search.conclude(interrupted=False)
    if findings.config is None:
        raise GdgymError("Every trial failed, so there are no best settings. See the lines above.")
    return findings


def _plan(game: Game, given: Mapping[str, Any], config_file: Path | None, goal: Goal) -> Plan:
    if game.is_example and not config_file:
        config_file = MODELS / game.name / "config.toml"
    base = read_toml(config_file) if config_file else {}
    space = base.pop(SEARCH_TABLE, DEFAULT_SPACE)
    budget = {key: given[key] for key in given.keys() & LIMITS} or DEFAULT_BUDGET
    base = merge(base, {key: value for key, value in given.items() if key not in LIMITS})
    config = validate(TrainConfig, base | budget)
    Space(space, base)
    validate(EvalConfig, {"steps": goal.steps})
    if config.self_play and not goal.counter:
        raise GdgymError(
            "In self-play the mean return is the same for good and bad players. Give --score one "
            "of the scene's counters."
        )
    return Plan(settings=base, space=space, budget=budget, goal=goal)


def _folder_to_resume(out: Path | None, name: str) -> Path:
    folders = [out] if out else itertools.takewhile(Path.exists, numbered_folders(name))
    searches = [folder for folder in folders if (folder / JOURNAL).exists()]
    if not searches:
        raise GdgymError(f"There is no search to resume in {out or 'runs/'}. Name one with --out.")
    return searches[-1]
