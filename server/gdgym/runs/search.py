"""A search for settings: Optuna's study, and the trials that fill it."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import optuna
import tomli_w
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock
from optuna.trial import FrozenTrial, TrialState
from pydantic import BaseModel

from gdgym.errors import DivergedError, GdgymError
from gdgym.runs.config import TrainConfig, amended, merge
from gdgym.runs.config_file import validate
from gdgym.runs.folder import write_whole
from gdgym.runs.scoring import Goal
from gdgym.runs.seeds import derive_seed
from gdgym.runs.space import Space
from gdgym.runs.summary import Progress, Summary

JOURNAL = "study.jsonl"
BEST_CONFIG = "best.toml"
RANDOM_TRIALS = 6
UNPRUNED_TRIALS = 3
STAGES = 4
"""A trial may be given up after each of these parts of its budget."""
OUTCOMES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}


class Plan(BaseModel):
    """What must stay the same for scores to be comparable."""

    settings: dict[str, Any]
    space: Any
    budget: dict[str, Any]
    goal: Goal


class Findings(BaseModel):
    folder: str
    trials: dict[str, int]
    """How many were complete, pruned and failed."""
    interrupted: bool
    config: str | None = None
    """The path of the best settings. None until a trial has a score."""
    score: float | None = None
    untuned_score: float | None = None
    settings: dict[str, Any] = {}
    """Those that the best trial changed."""
    run: str | None = None
    """The best trial's folder."""


class Search:
    """The journal is lines of JSON. The sampler has no state but what it reads there."""

    def __init__(self, folder: Path) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._folder = folder
        path = str(folder / JOURNAL)
        # Whoever gets here holds the folder, so this can only be a killed search's.
        Path(f"{path}.lock").unlink(missing_ok=True)
        storage = optuna.storages.JournalStorage(
            JournalFileBackend(path, JournalFileOpenLock(path))
        )
        # Always maximising, so that the direction need not be known before the plan is.
        self._study = optuna.create_study(
            storage=storage,
            study_name="gdgym",
            direction="maximize",
            pruner=optuna.pruners.MedianPruner(UNPRUNED_TRIALS),
            load_if_exists=True,
        )

    @property
    def ended(self) -> list[FrozenTrial]:
        """The trials that were not cut short by an interrupt or an error."""
        return [trial for trial in self._study.trials if trial.state.is_finished()]

    @property
    def plan(self) -> Plan:
        if "plan" not in self._study.user_attrs:
            raise GdgymError(f"The search in {self._folder} never began. Leave --resume out.")
        return Plan.model_validate(self._study.user_attrs["plan"])

    @plan.setter
    def plan(self, plan: Plan) -> None:
        self._study.set_user_attr("plan", plan.model_dump(mode="json"))

    def run_trial(
        self,
        train: Callable[[Path, Path, Callable[[Progress], None]], Summary],
        score: Callable[[Summary], float | None],
    ) -> str:
        """`train` takes a config, a folder and a report. Returns a line on how it went.

        The first trial changes nothing, so that the best is never worse than not searching.
        """
        plan, study = self.plan, self._study
        space, config = Space(plan.space, plan.settings), validate(TrainConfig, plan.settings)
        seed = derive_seed(config.seed, "search", len(study.trials)) % (1 << 32)
        study.sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
        trial = study.ask()
        drawn = space.draw(trial) if self.ended else {}
        trial.set_user_attr("settings", drawn)
        folder = self._trial_folder(trial.number)
        _write_toml(folder / "config.toml", amended(merge(plan.settings, drawn), plan.budget))
        # Otherwise trials train in scenes that differ, and only their final scores compare.
        prunable = not (config.curriculum or config.self_play or space.varies_params)
        sign, reached = -1 if plan.goal.minimize else 1, 0

        def report(progress: Progress) -> None:
            nonlocal reached
            stage, value = int(progress.fraction * STAGES), plan.goal.so_far(progress)
            if prunable and reached < stage < STAGES and value is not None:
                reached = stage
                trial.report(sign * value, stage)
                if trial.should_prune():
                    raise optuna.TrialPruned

        value, state = None, TrialState.FAIL
        try:
            run = train(folder / "config.toml", folder, report)
            if run.interrupted:
                raise KeyboardInterrupt
            if (value := score(run)) is None:
                line = "failed: no episode ended. Set max_episode_ticks, or --score by a counter"
            else:
                state, line = TrialState.COMPLETE, f"scored {value:.4g}"
        except optuna.TrialPruned:
            state, line = TrialState.PRUNED, "given up, as worse than most"
        except DivergedError:
            line = "failed: it diverged"
        study.tell(trial, None if value is None else sign * value, state)
        self.conclude(interrupted=False)
        return f"{line} ({folder})"

    def conclude(self, interrupted: bool) -> Findings:
        """Writes the best settings so far, without the trials' budget."""
        ended = self.ended
        outcomes = Counter(OUTCOMES[trial.state] for trial in ended)
        findings = Findings(folder=str(self._folder), trials=outcomes, interrupted=interrupted)
        if any(trial.state == TrialState.COMPLETE for trial in ended):
            plan, best = self.plan, self._study.best_trial
            sign = -1 if plan.goal.minimize else 1
            scores = {t.number: sign * t.values[0] for t in ended if t.state == best.state}
            findings.score = scores[best.number]
            findings.untuned_score = scores.get(ended[0].number)
            findings.settings = best.user_attrs["settings"]
            findings.run = str(self._trial_folder(best.number))
            findings.config = str(self._folder / BEST_CONFIG)
            _write_toml(self._folder / BEST_CONFIG, merge(plan.settings, findings.settings))
        return findings

    def _trial_folder(self, number: int) -> Path:
        return self._folder / f"trial_{number + 1}"


def _write_toml(path: Path, settings: dict[str, Any]) -> None:
    write_whole(path, tomli_w.dumps(settings).encode())
