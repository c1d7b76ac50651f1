"""Keeps a run's folder up to date."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gdgym.engine.progress import announce
from gdgym.errors import WriteError
from gdgym.learn.algorithms import LEARNERS
from gdgym.learn.export import export_policy
from gdgym.learn.godot_rl_export import needs, obstacle
from gdgym.runs import folder as files
from gdgym.runs import history
from gdgym.runs.crew import Crew
from gdgym.runs.curve import draw_curves
from gdgym.runs.export import write_for_godot_rl
from gdgym.runs.interrupt import on_interrupt
from gdgym.runs.run import Run
from gdgym.runs.summary import BehaviorSummary, Best, Progress, Summary
from gdgym.runs.trial import prefers_sampling


class Recorder:
    def __init__(self, run: Run, crew: Crew, folder: Path, game: str) -> None:
        self.folder = folder
        self.saved_steps = run.state.steps or None
        self.trials: Mapping[str, Mapping[str, float]] = {}
        self._run = run
        self._crew = crew
        self._game = game
        self._judged: dict[str, int] = {}
        self._earlier_restarts = run.state.engine_restarts

    def save(self) -> None:
        run, state = self._run, self._run.state
        state.engine_restarts = self._earlier_restarts + self._crew.restarts
        state.samples = {name: self._samples(name) for name in run.policies}
        self._note_best()
        checkpoint = run.checkpoint()
        with self._writing():
            history.store(
                self.folder,
                checkpoint,
                lambda name: export_policy(run.policies[name], state.samples[name]),
            )
            self.saved_steps = state.steps
            for policy in run.policies.values() if state.godot_rl and state.steps else ():
                write_for_godot_rl(self.folder, policy)
            for number, lines in enumerate(self._crew.logs(), 1):
                if lines:
                    path = self.folder / files.LOGS / f"engine_{number}.log"
                    self._write_in_passing(path, "\n".join([*lines, ""]).encode())
        self.publish()

    def publish(self, finished: bool = False) -> Progress:
        """For the editor's panel, and any other tool that follows the run."""
        run, state, fraction = self._run, self._run.state, self._run.fraction
        progress = Progress(
            game=self._game,
            finished=finished,
            fraction=fraction,
            steps=state.steps,
            seconds=state.seconds,
            steps_per_second=state.steps_per_second,
            seconds_left=state.seconds * (1 / fraction - 1) if fraction else 0.0,
            saved_steps=self.saved_steps,
            behaviors=run.metrics.behaviors,
            gauges=run.metrics.gauges,
            curves=state.curves,
        )
        with self._writing():
            self._write_in_passing(
                self.folder / files.PROGRESS, progress.model_dump_json().encode()
            )
        return progress

    @on_interrupt(lambda: None)  # Nothing may cut the last save short.
    def finish(self, interrupted: bool) -> Summary:
        self.save()
        run, state, config = self._run, self._run.state, self._run.config
        named = {*config.behaviors, *(lesson.behavior for lesson in config.curriculum)}
        for name in named - {None, *run.policies}:
            announce(f'Warning: the config names the behavior "{name}", which never appeared.')
        summary = Summary(
            folder=str(self.folder),
            steps=state.steps,
            seconds=state.seconds,
            steps_per_second=state.steps_per_second,
            engine_restarts=state.engine_restarts,
            policy_lag=LEARNERS[config.algo].policy_lag,
            godot_rl=state.godot_rl,
            interrupted=interrupted,
            lesson=state.lesson + 1 if config.curriculum else None,
            elo=state.league.rating if run.league else None,
            behaviors={name: self._summarize(name) for name in run.policies},
            config=config.model_dump(),
        )
        with self._writing():
            content = summary.model_dump_json(indent=2).encode()
            files.write_whole(self.folder / files.SUMMARY, content)
            files.write_whole(self.folder / files.CURVE, draw_curves(state.curves))
        self.publish(finished=True)
        return summary

    def discard(self) -> None:
        """For a run that has only its opening save."""
        history.discard_first(self.folder, self._run.policies)
        for path in [self.folder / files.PROGRESS, *self.folder.glob(f"{files.LOGS}/engine_*.log")]:
            files.remove(path, self.folder)

    def _summarize(self, name: str) -> BehaviorSummary:
        metrics, state = self._run.metrics, self._run.state
        mean_return = metrics.mean_returns.get(name)
        why_not = obstacle(self._run.policies[name]) if state.godot_rl else None
        has_copy = state.godot_rl and state.steps and not why_not
        return BehaviorSummary(
            model=f"{name}.onnx",
            mean_return=mean_return,
            gave_up=name in metrics.unrewarded and not mean_return,
            sample=state.samples[name],
            trial_returns=dict(self.trials.get(name, {})),
            best=state.best.get(name),
            godot_rl_model=f"{files.GODOT_RL}/{name}.onnx" if has_copy else None,
            godot_rl_needs=needs(self._run.policies[name]) if has_copy else [],
            godot_rl_obstacle=why_not,
        )

    def _note_best(self) -> None:
        """A later lesson counts for more than any score. Self-play's score is its rating.

        Short episodes end first, so a mean over fewer of them is not compared, but superseded.
        """
        metrics, state = self._run.metrics, self._run.state
        lesson = int(metrics.gauges.get("lesson", 1))
        for name, mean_return in metrics.mean_returns.items():
            if self._judged.get(name) == state.counts[name].episodes:
                continue  # No episode has ended since, so that mean is of an earlier policy.
            self._judged[name] = state.counts[name].episodes
            score, size = metrics.gauges.get("Elo", mean_return), metrics.sample_size(name)
            best = state.best.get(name)
            if best is None or (lesson, size, score) >= (best.lesson, best.episodes, best.score):
                state.best[name] = Best(
                    steps=state.steps, lesson=lesson, score=score, episodes=size
                )

    def _samples(self, name: str) -> bool:
        if self._run.config.sample is not None:
            return self._run.config.sample
        if name in self.trials:
            return prefers_sampling(self.trials[name])
        return self._run.state.samples.get(name, True)

    def _write_in_passing(self, path: Path, content: bytes) -> None:
        """On Windows a program that has the file open keeps it from being replaced."""
        try:
            files.write_whole(path, content, durable=False)
        except WriteError as error:
            if not isinstance(error.__cause__, PermissionError):
                raise

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except WriteError as error:
            if self.saved_steps is not None:
                error.args = (
                    f"{error} The save from step {self.saved_steps:,} is whole: --resume goes on "
                    "from it.",
                )
            raise
