"""What a run has learned so far."""

import math
from collections.abc import Sequence
from pathlib import Path

from gdgym.bridge.tally import Tally
from gdgym.engine.progress import announce
from gdgym.errors import DivergedError, GdgymError, refuse_near_miss
from gdgym.learn.algorithms import LEARNERS, Learner
from gdgym.learn.collector import Harvest
from gdgym.learn.device import find_device
from gdgym.learn.losses import configured_losses
from gdgym.learn.policy import Policy
from gdgym.learn.rollout import Rollout
from gdgym.runs.checkpoint import Arrays, Checkpoint, RunState
from gdgym.runs.config import TrainConfig
from gdgym.runs.curriculum import Curriculum
from gdgym.runs.league import League
from gdgym.runs.metrics import Metrics
from gdgym.runs.policies import new_policy
from gdgym.runs.seeds import derive_seed
from gdgym.spec import BehaviorSpec

OF_THE_MACHINE = {"device", "host"}
"""Settings that a resumed run does not keep."""
MAX_DIVERGENCES = 3
"""Each is forgiven after `FORGIVING_UPDATES` sound ones."""
FORGIVING_UPDATES = 20


class Run:
    def __init__(
        self,
        config: TrainConfig,
        board: Path,
        start: Checkpoint | None,
        scenes: Sequence[Tally],
        specs: Sequence[BehaviorSpec],
        origin: Checkpoint | None = None,
    ) -> None:
        """Takes a tally from each engine, and the behaviours that have decided so far.

        It goes on from `start`, or begins with the weights of `origin`. `board` is TensorBoard's.
        """
        self._device = find_device(config.device)
        for name in config.behaviors:
            refuse_near_miss("The config has settings for a behavior", name, scenes[0].agents)
        agents = sum(sum(scene.agents.values()) for scene in scenes)
        learning = config.learning.completed(config.algo, agents, specs)
        self.config = config.model_copy(update={"learning": learning, "engines": len(scenes)})
        self.state = start.state.model_copy(deep=True) if start else RunState(config={})
        self.state.config = config.model_dump(exclude_unset=True, exclude=OF_THE_MACHINE)
        self.state.reached_limit = False
        self.state.godot_rl = scenes[0].godot_rl
        self.metrics = Metrics(board, self.state.curves, self.state.counts)
        self.curriculum = Curriculum(config, self.state.lesson, scenes[0])
        self._learners: dict[str, Learner] = {}
        self._sound: dict[str, Arrays] = {}
        self._divergences = 0.0
        pool = self._restore(start, specs) if start else []
        if origin:
            self._inherit(origin, specs, scenes[0])
        for spec in specs:
            self.learner(spec)
        self.league: League | None = None
        if config.self_play:
            seed = self._seed_for("league")
            self.league = League(config.self_play, self.state.league, pool, scenes[0].sides, seed)

    @property
    def policies(self) -> dict[str, Policy]:
        return {name: learner.network for name, learner in self._learners.items()}

    @property
    def fraction(self) -> float:
        """How much of the run is done."""
        if self.state.reached_limit:
            return 1.0
        by_steps = self.state.steps / (self.config.step_limit or math.inf)
        return min(max(by_steps, self.state.seconds / (self.config.seconds or math.inf)), 1.0)

    def learner(self, spec: BehaviorSpec, arrays: Arrays | None = None) -> Learner:
        """Made at the first call, from `arrays` if there are any."""
        if spec.name not in self._learners:
            own, seed = self.config.for_behavior(spec.name), self._seed_for("batches", spec.name)
            policy = new_policy(self.config, spec)
            learner = LEARNERS[self.config.algo](policy, own.learning, seed, self._device)
            learner.extra_losses = configured_losses(spec, own.learning, own.imitation)
            if arrays:
                learner.load_arrays(arrays)
            self._learners[spec.name] = learner
            self._sound[spec.name] = _copied(learner.to_arrays())
        return self._learners[spec.name]

    def learn(self, harvest: Harvest, lesson: int) -> None:
        """Takes what was played in `lesson`."""
        reports = {name: self._update(name, rollout) for name, rollout in harvest.rollouts.items()}
        self.state.steps += harvest.steps
        self.curriculum.record(lesson, harvest.outcomes, self.fraction)
        if self.config.curriculum:
            if self.metrics.gauges.get("lesson") != lesson + 1:
                self.metrics.forget_episodes()
            self.metrics.gauges["lesson"] = lesson + 1
        if self.league:
            self.metrics.gauges["Elo"] = self.league.rate(harvest.records)
        self.metrics.record(self.state.steps, harvest, reports)

    def checkpoint(self) -> Checkpoint:
        """An update that diverges later goes back to this."""
        self.metrics.flush()
        self.state.behaviors = [policy.spec for policy in self.policies.values()]
        self.state.lesson = self.curriculum.lesson
        self._sound = {name: _copied(own.to_arrays()) for name, own in self._learners.items()}
        arrays = {name: dict(own) for name, own in self._sound.items()}
        for index, member in enumerate(self.league.pool if self.league else ()):
            for name, policy in member.items():
                arrays[name] |= policy.to_arrays(f"pool/{index}/")
        if not self.league:
            self.state.league.pool_ratings.clear()
        return Checkpoint(self.state, arrays)

    def _update(self, name: str, rollout: Rollout) -> dict[str, float]:
        try:
            report = self._learners[name].update(rollout, self.fraction)
        except DivergedError:
            self._learners[name].load_arrays(self._sound[name])
            self._divergences += 1
            if self._divergences > MAX_DIVERGENCES - 1:
                raise
            announce(f'Warning: an update of "{name}" diverged, so it is back at its last save.')
            return {}
        self._divergences = max(self._divergences - 1 / FORGIVING_UPDATES, 0)
        return report

    def _seed_for(self, *purpose: str | int) -> int:
        """Differs after a resume, so that the run does not see the same things again."""
        return derive_seed(self.config.seed, *purpose, self.state.steps)

    def _restore(
        self, start: Checkpoint, present: Sequence[BehaviorSpec]
    ) -> list[dict[str, Policy]]:
        """Returns the pool of opponents."""
        pool: list[dict[str, Policy]] = [{} for _ in self.state.league.pool_ratings]
        for spec in _relabelled(self.state.behaviors, present):
            arrays = start.arrays[spec.name]
            self.learner(spec, arrays)
            for index, member in enumerate(pool):
                if any(key.startswith(f"pool/{index}/") for key in arrays):
                    member[spec.name] = new_policy(self.config, spec)
                    member[spec.name].load_arrays(arrays, f"pool/{index}/")
        return pool

    def _inherit(self, origin: Checkpoint, present: Sequence[BehaviorSpec], scene: Tally) -> None:
        """Takes the weights and normalisers of each behaviour that the scene has too."""
        periods = {spec.name: spec.period for spec in present}
        for spec in _relabelled(origin.state.behaviors, present):
            if spec.name in scene.agents:
                stored = origin.arrays[spec.name]
                weights = {key: stored[key] for key in stored if key.startswith("policy/")}
                period = periods.get(spec.name, spec.period)
                self.learner(spec.model_copy(update={"period": period}), weights)
        if not self._learners:
            raise GdgymError(
                f"--init-from has weights for {', '.join(origin.arrays)}, but the scene has: "
                f"{', '.join(scene.agents)}. Set behavior_name to match."
            )
        for name in scene.agents.keys() - self._learners.keys():
            announce(f'Warning: --init-from has no weights for "{name}", which starts afresh.')


def _relabelled(
    stored: Sequence[BehaviorSpec], present: Sequence[BehaviorSpec]
) -> list[BehaviorSpec]:
    """The scene may have changed its labels."""
    labels = {spec.name: spec.labels for spec in present}
    return [s.model_copy(update={"labels": labels.get(s.name, s.labels)}) for s in stored]


def _copied(arrays: Arrays) -> Arrays:
    return {name: array.copy() for name, array in arrays.items()}
