"""Plays engines with copies of the policies, and hands back trajectories."""

import copy
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gdgym.bridge.frames import Block, Floats
from gdgym.engine.engine import Engine
from gdgym.errors import SceneError
from gdgym.learn.memory import MemoryTable
from gdgym.learn.noise import draw_noise
from gdgym.learn.policy import Decision, Policy
from gdgym.learn.rollout import Rollout, RolloutLog
from gdgym.spec import BehaviorSpec


@dataclass
class Outcomes:
    """What one behaviour's agents did while collecting."""

    steps: int = 0
    returns: list[float] = field(default_factory=list)
    """Of each episode that ended."""
    lengths: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Harvest:
    rollouts: dict[str, Rollout]
    outcomes: dict[str, Outcomes]
    stats: dict[str, float]
    """How much each of the scene's counters rose."""

    @property
    def steps(self) -> int:
        return sum(outcomes.steps for outcomes in self.outcomes.values())


class Collector:
    """Reads its engines in a fixed order, so that a seed decides everything.

    While one engine's frame is answered, the others are stepping.
    """

    def __init__(
        self,
        engines: Sequence[Engine],
        new_policy: Callable[[BehaviorSpec], Policy],
        random: np.random.Generator | None,
        stop: threading.Event,
        keep_observations: bool = True,
    ) -> None:
        """With no generator, agents take their best actions. `stop` ends a collection early."""
        self.policies: dict[str, Policy] = {}
        self._stop = stop
        self._engines = engines
        self._new_policy = new_policy
        self._random = random
        self._keep_observations = keep_observations
        self._logs: dict[str, RolloutLog] = defaultdict(RolloutLog)
        self._memories: dict[tuple[int, str], MemoryTable] = {}
        self._stats: dict[str, float] = {}
        self._outcomes: dict[str, Outcomes] = {}

    def copy_weights(self, policies: Mapping[str, Policy]) -> None:
        """Not while collecting."""
        for name, policy in policies.items():
            if name in self.policies:
                self.policies[name].load_state_dict(policy.state_dict())
            else:
                self.policies[name] = copy.deepcopy(policy).cpu()

    def collect(self, steps: int) -> Harvest:
        """Plays at least `steps` decisions. Each engine is left waiting on its next frame.

        So the next call's policies make all of its decisions, and none is stale.
        """
        self._outcomes = defaultdict(Outcomes)
        # The first frames were counted by the call that stopped at them.
        counted = True
        while steps > 0 and not self._stop.is_set():
            for index, engine in enumerate(self._engines):
                frame = engine.frame()
                engine.act([self._decide(index, block) for block in frame])
                for block in frame:
                    self._outcomes[block.spec.name].steps += block.deciding
                    steps -= block.deciding
                    if not counted:
                        self._count(block)
            counted = False
        for index, engine in enumerate(self._engines if not counted else ()):
            for block in engine.frame():
                self._count(block)
                self._log(index, block, self._memory(index, block).recall(block), None)
        rollouts = {name: rollout for name, log in self._logs.items() if (rollout := log.take())}
        return Harvest(rollouts, dict(self._outcomes), self._new_stats())

    def _decide(self, engine: int, block: Block) -> Floats:
        memory = self._memory(engine, block)
        states = memory.recall(block)
        decision = self._policy(block.spec).decide(
            block.deciding_observations,
            block.masks,
            states[block.ended :],
            draw_noise(block.spec, block.deciding, self._random),
        )
        memory.store(block, decision.states)
        self._log(engine, block, states, decision)
        return decision.actions

    def _log(self, engine: int, block: Block, states: Floats, decision: Decision | None) -> None:
        if not self._keep_observations:
            block, states = replace(block, observations=[]), states[:, :0].copy()
        self._logs[block.spec.name].add(engine, block, states, decision)

    def _count(self, block: Block) -> None:
        outcomes = self._outcomes[block.spec.name]
        outcomes.returns += block.returns.tolist()
        outcomes.lengths += block.lengths.tolist()

    def _policy(self, spec: BehaviorSpec) -> Policy:
        if spec.name not in self.policies:
            self.policies[spec.name] = self._new_policy(spec)
        return self.policies[spec.name]

    def _memory(self, engine: int, block: Block) -> MemoryTable:
        key = (engine, block.spec.name)
        if key not in self._memories:
            policy = self._policy(block.spec)
            if not policy.spec.fits(block.spec):
                raise SceneError(
                    f'"{block.spec.name}" {block.spec}, but its policy {policy.spec}. A behavior '
                    "must be the same in every engine, and stay as it was when a run is resumed."
                )
            self._memories[key] = MemoryTable(policy.network.memory)
        return self._memories[key]

    def _new_stats(self) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for engine in self._engines:
            for name, total in engine.tally().stats.items():
                totals[name] += total
        before, self._stats = self._stats, totals
        return {name: total - before.get(name, 0.0) for name, total in totals.items()}
