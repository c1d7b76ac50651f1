"""What a run has learned so far, and the files that it keeps that in."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from gdgym.bridge.tally import Tally
from gdgym.engine.progress import announce
from gdgym.errors import refuse_near_miss
from gdgym.learn.algorithms import LEARNERS, Learner
from gdgym.learn.export import export_policy
from gdgym.learn.losses import configured_losses
from gdgym.learn.policy import Policy
from gdgym.runs import folder as files
from gdgym.runs.checkpoint import Checkpoint, RunState
from gdgym.runs.config import TrainConfig
from gdgym.runs.curriculum import Curriculum
from gdgym.runs.curve import draw_curves
from gdgym.runs.interrupt import on_interrupt
from gdgym.runs.league import League
from gdgym.runs.metrics import Metrics
from gdgym.runs.seeds import derive_seed
from gdgym.runs.summary import BehaviorSummary, Progress, Summary
from gdgym.runs.trial import prefers_sampling
from gdgym.spec import BehaviorSpec


class Run:
    def __init__(
        self,
        config: TrainConfig,
        folder: Path,
        start: Checkpoint | None,
        scenes: Sequence[Tally],
        specs: Sequence[BehaviorSpec],
        game: str,
    ) -> None:
        """Takes a tally from each engine, and the behaviours that have decided so far."""
        for name in config.behaviors:
            refuse_near_miss("The config has settings for a behavior", name, scenes[0].agents)
        agents = sum(sum(scene.agents.values()) for scene in scenes)
        learning = config.learning.completed(config.algo, agents, specs)
        self.config = config.model_copy(update={"learning": learning, "engines": len(scenes)})
        self.folder = folder
        self.state = start.state.model_copy(deep=True) if start else RunState(config={})
        self.state.config = config.model_dump(exclude_unset=True)
        self.trials: Mapping[str, Mapping[str, float]] = {}
        self.metrics = Metrics(folder / files.TENSORBOARD, self.state.curves, self.state.counts)
        self._game = game
        self._saved_steps = start.state.steps if start else None
        self.curriculum = Curriculum(config, self.state.lesson, scenes[0])
        self._learners: dict[str, Learner] = {}
        pool = self._restore(start, specs) if start else []
        for spec in specs:
            self.learner(spec)
        self.league = config.self_play and League(
            config.self_play, self.state.league, pool, scenes[0].sides, self.seed_for("league")
        )

    @property
    def policies(self) -> dict[str, Policy]:
        return {name: learner.network for name, learner in self._learners.items()}

    @property
    def fraction(self) -> float:
        """How much of the run is done."""
        by_steps = self.state.steps / (self.config.step_limit or math.inf)
        return min(max(by_steps, self.state.seconds / (self.config.seconds or math.inf)), 1.0)

    def progress(self, finished: bool = False) -> Progress:
        state, fraction = self.state, self.fraction
        return Progress(
            game=self._game,
            finished=finished,
            fraction=fraction,
            steps=state.steps,
            seconds=state.seconds,
            steps_per_second=state.steps_per_second,
            seconds_left=state.seconds * (1 / fraction - 1) if fraction else 0.0,
            saved_steps=self._saved_steps,
            behaviors=self.metrics.behaviors,
            gauges=self.metrics.gauges,
            curves=state.curves,
        )

    def publish(self, progress: Progress) -> None:
        """For the editor's panel, and any other tool that follows the run."""
        content = progress.model_dump_json().encode()
        files.write_whole(self.folder / files.PROGRESS, content, durable=False)

    def seed_for(self, *purpose: str | int) -> int:
        """Differs after a resume, so that the run does not see the same things again."""
        return derive_seed(self.config.seed, *purpose, self.state.steps)

    def new_policy(self, spec: BehaviorSpec) -> Policy:
        seed = derive_seed(self.config.seed, "weights", spec.name)
        own = self.config.for_behavior(spec.name)
        policy = Policy(spec, own.network, seed, own.learning.predicted_labels)
        # Without these instructions it is many times slower than 32 bits.
        policy.in_16_bits = own.learning.bfloat16 and torch.cpu._is_avx512_bf16_supported()
        return policy

    def learner(self, spec: BehaviorSpec) -> Learner:
        if spec.name not in self._learners:
            own, seed = self.config.for_behavior(spec.name), self.seed_for("batches", spec.name)
            learner = LEARNERS[self.config.algo](self.new_policy(spec), own.learning, seed)
            learner.extra_losses = configured_losses(spec, own.learning, own.imitation)
            self._learners[spec.name] = learner
        return self._learners[spec.name]

    def save(self) -> None:
        """The checkpoint comes first, as the models can be made again from it."""
        self.metrics.flush()
        self.state.behaviors = [policy.spec for policy in self.policies.values()]
        self.state.lesson = self.curriculum.lesson
        arrays = {name: learner.to_arrays() for name, learner in self._learners.items()}
        for index, member in enumerate(self.league.pool if self.league else ()):
            for name, policy in member.items():
                arrays[name] |= policy.to_arrays(f"pool/{index}/")
        if not self.league:
            self.state.league.pool_ratings.clear()
        Checkpoint(self.state, arrays).save(self.folder / files.CHECKPOINT)
        for name, policy in self.policies.items():
            content = export_policy(policy, self._samples(name))
            files.write_whole(self.folder / f"{name}.onnx", content)
        self._saved_steps = self.state.steps
        self.publish(self.progress())

    @on_interrupt(lambda: None)  # Nothing may cut the last save short.
    def finish(self, interrupted: bool) -> Summary:
        self.save()
        state = self.state
        named = {*self.config.behaviors, *(lesson.behavior for lesson in self.config.curriculum)}
        for name in named - {None, *self._learners}:
            announce(f'Warning: the config names the behavior "{name}", which never appeared.')
        summary = Summary(
            folder=str(self.folder),
            steps=state.steps,
            seconds=state.seconds,
            steps_per_second=state.steps_per_second,
            engine_restarts=0,
            interrupted=interrupted,
            lesson=state.lesson + 1 if self.config.curriculum else None,
            elo=state.league.rating if self.league else None,
            behaviors={
                name: BehaviorSummary(
                    model=f"{name}.onnx",
                    mean_return=self.metrics.mean_returns.get(name),
                    gave_up=name in self.metrics.unrewarded
                    and not self.metrics.mean_returns.get(name),
                    sample=self._samples(name),
                    trial_returns=dict(self.trials.get(name, {})),
                )
                for name in self._learners
            },
            config=self.config.model_dump(),
        )
        files.write_whole(self.folder / files.SUMMARY, summary.model_dump_json(indent=2).encode())
        files.write_whole(self.folder / files.CURVE, draw_curves(state.curves))
        self.publish(self.progress(finished=True))
        return summary

    def _samples(self, name: str) -> bool:
        if self.config.sample is not None:
            return self.config.sample
        return prefers_sampling(self.trials.get(name, {}))

    def _restore(
        self, start: Checkpoint, present: Sequence[BehaviorSpec]
    ) -> list[dict[str, Policy]]:
        """Returns the pool of opponents."""
        pool: list[dict[str, Policy]] = [{} for _ in self.state.league.pool_ratings]
        labels = {spec.name: spec.labels for spec in present}  # The scene may have changed them.
        for stored in self.state.behaviors:
            spec = stored.model_copy(update={"labels": labels.get(stored.name, stored.labels)})
            arrays = start.arrays[spec.name]
            self.learner(spec).load_arrays(arrays)
            for index, member in enumerate(pool):
                if any(key.startswith(f"pool/{index}/") for key in arrays):
                    member[spec.name] = self.new_policy(spec)
                    member[spec.name].load_arrays(arrays, f"pool/{index}/")
        return pool
