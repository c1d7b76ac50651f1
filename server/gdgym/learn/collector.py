"""Plays engines with copies of the policies, and hands back trajectories."""

import copy
import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gdgym.bridge.frames import Block, Floats, Frame
from gdgym.engine.engine import Engine
from gdgym.errors import SceneError
from gdgym.learn.advisor import Advisor
from gdgym.learn.expert import Advice, Expert
from gdgym.learn.matches import Match, Record, Seating
from gdgym.learn.memory import MemoryTable
from gdgym.learn.noise import draw_noise
from gdgym.learn.policy import Decision, Policy
from gdgym.learn.quick import Decide, quick_decide
from gdgym.learn.rollout import Rollout, RolloutLog
from gdgym.spec import BehaviorSpec


@dataclass
class Outcomes:
    """What one behaviour's agents did while collecting."""

    steps: int = 0
    returns: list[float] = field(default_factory=list)
    """Of each episode that a learning agent ended."""
    lengths: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Harvest:
    specs: list[BehaviorSpec]
    """Of every behaviour so far."""
    rollouts: dict[str, Rollout]
    outcomes: dict[str, Outcomes]
    stats: dict[str, float]
    """How much each of the scene's counters rose."""
    records: dict[Match, Record]

    @property
    def steps(self) -> int:
        return sum(outcomes.steps for outcomes in self.outcomes.values())


class _Lane:
    """What is known of one engine's agents, until it restarts."""

    def __init__(self, engine: Engine, key: int, advisor: Advisor | None) -> None:
        self.engine = engine
        self.key = key
        """Sets its agents apart in the log."""
        self.advisor = advisor
        self.restarts = engine.restarts
        self.seating = Seating()
        self.memories: dict[str, MemoryTable] = {}
        self.deciders: dict[str, Decide] = {}
        self.stats: dict[str, float] = {}

    def advice(self, block: Block) -> Advice | None:
        return self.advisor.advice().get(block.spec.name) if self.advisor else None


class Collector:
    """Reads its engines in a fixed order, so that a seed decides everything.

    While one engine's frame is answered, the others are stepping.
    """

    def __init__(
        self,
        engines: Sequence[Engine],
        new_policy: Callable[[BehaviorSpec], Policy],
        random: np.random.Generator,
        stop: threading.Event,
        keep_observations: bool = True,
        new_expert: Callable[[BehaviorSpec], Expert | None] | None = None,
    ) -> None:
        """`stop` ends a collection early."""
        self.policies: dict[str, Policy] = {}
        self.taking_best: Collection[str] = ()
        """The behaviours whose learning agents do not sample."""
        self._stop = stop
        self._new_policy = new_policy
        self._new_expert = new_expert
        self._random = random
        self._keep_observations = keep_observations
        self._logs: dict[str, RolloutLog] = defaultdict(RolloutLog)
        self._outcomes: dict[str, Outcomes] = {}
        self._records: dict[Match, Record] = {}
        self._matches: Sequence[Match | None] = ()
        self._keys = itertools.count()
        self._lanes = [self._new_lane(engine) for engine in engines]

    def copy_weights(self, policies: Mapping[str, Policy]) -> None:
        """Not while collecting."""
        for name, policy in policies.items():
            if name in self.policies:
                self.policies[name].load_state_dict(policy.state_dict())
            else:
                self.policies[name] = copy.deepcopy(policy).cpu()

    def collect(self, steps: int, matches: Sequence[Match | None] = ()) -> Harvest:
        """Plays at least `steps` decisions. Each engine is left waiting on its next frame.

        So the next call's policies make all of its decisions, and none is stale. `matches`
        has one entry for each engine, for the episodes that begin from now on.
        """
        self._outcomes = defaultdict(Outcomes)
        self._records = defaultdict(Record)
        self._matches = matches
        for lane, match in zip(self._lanes, matches, strict=False):
            lane.seating.offer(match)
        # The first frames were counted by the call that stopped at them.
        counted = True
        while steps > 0 and not self._stop.is_set():
            for lane, frame in self._frames():
                for block in frame:
                    self._outcomes[block.spec.name].steps += block.deciding
                    steps -= block.deciding
                    if not counted:
                        self._count(lane, block)
                lane.engine.act([self._decide(lane, block) for block in frame])
            counted = False
        for lane, frame in () if counted else self._frames():
            for block in frame:
                self._count(lane, block)
                states = self._memory(lane, block).recall(block)
                self._log(lane, block, states, None, np.ones(len(block.ids), bool))
        rollouts = {name: rollout for name, log in self._logs.items() if (rollout := log.take())}
        specs = [policy.spec for policy in self.policies.values()]
        return Harvest(
            specs, rollouts, dict(self._outcomes), self._new_stats(), dict(self._records)
        )

    def _new_lane(self, engine: Engine) -> _Lane:
        return _Lane(
            engine, next(self._keys), self._new_expert and Advisor(engine, self._new_expert)
        )

    def _frames(self) -> Iterator[tuple[_Lane, Frame]]:
        for index, lane in enumerate(self._lanes):
            frame = lane.engine.frame()
            yield self._current_lane(index), frame

    def _current_lane(self, index: int) -> _Lane:
        """After a restart, the old agents' trajectories end at their latest observations."""
        lane = self._lanes[index]
        if lane.restarts != lane.engine.restarts:
            for log in self._logs.values():
                log.abandon(lane.key)
            lane = self._lanes[index] = self._new_lane(lane.engine)
            if self._matches:
                lane.seating.offer(self._matches[index])
        return lane

    def _decide(self, lane: _Lane, block: Block) -> Floats:
        name, memory = block.spec.name, self._memory(lane, block)
        states = memory.recall(block)
        inputs = (block.deciding_observations, block.masks, states[block.ended :])
        noise = draw_noise(block.spec, block.deciding, self._random)
        decision = lane.deciders[name](*inputs, noise * (name not in self.taking_best))
        actions, new_states = decision.actions, decision.states
        learning = np.ones(len(block.ids), bool)
        for match, rows in lane.seating.seat(block):
            opposing = rows & (block.sides != match.side)
            learning &= ~opposing
            if (theirs := opposing[block.ended :, None]).any():
                other = match.opponents.get(name, self.policies[name]).decide(*inputs, noise)
                actions = np.where(theirs, other.actions, actions)
                new_states = np.where(theirs, other.states, new_states)
        if advice := lane.advice(block):
            played = (advice.demonstrating & learning)[block.ended :, None]
            actions = np.where(played, advice.actions[block.ended :], actions)
        self._log(lane, block, states, decision, learning)
        memory.store(block, new_states)
        return actions

    def _log(
        self,
        lane: _Lane,
        block: Block,
        states: Floats,
        decision: Decision | None,
        learning: np.ndarray,
    ) -> None:
        if not self._keep_observations:
            block, states = replace(block, observations=[], labels={}), states[:, :0].copy()
        advice = lane.advice(block)
        self._logs[block.spec.name].add(lane.key, block, states, decision, learning, advice)

    def _count(self, lane: _Lane, block: Block) -> None:
        """Before the block is answered, while its ended agents still have their seats."""
        learning = np.ones(block.ended, bool)
        won = block.rewards[: block.ended] > 0
        for match, rows in lane.seating.look_up(block) if block.ended else ():
            seated = rows[: block.ended]
            opposing = seated & (block.sides[: block.ended] != match.side)
            self._records[match].add(won[seated & ~opposing], won[opposing])
            learning &= ~opposing
        if advice := lane.advice(block):
            learning &= ~advice.demonstrating[: block.ended]
        outcomes = self._outcomes[block.spec.name]
        outcomes.returns += block.returns[learning].tolist()
        outcomes.lengths += block.lengths[learning].tolist()

    def _memory(self, lane: _Lane, block: Block) -> MemoryTable:
        name = block.spec.name
        if name not in lane.memories:
            if name not in self.policies:
                self.policies[name] = self._new_policy(block.spec)
            policy = self.policies[name]
            if not policy.spec.fits(block.spec):
                raise SceneError(
                    f'"{name}" {block.spec}, but its policy {policy.spec}. Undo the change, or '
                    "start a new run. Within a run, it must be the same in every lesson."
                )
            lane.memories[name] = MemoryTable(policy.state_size)
            lane.deciders[name] = quick_decide(policy) if lane.engine.is_godot_rl else policy.decide
        return lane.memories[name]

    def _new_stats(self) -> dict[str, float]:
        rises: dict[str, float] = defaultdict(float)
        for index, before in enumerate(self._lanes):
            totals = before.engine.tally().stats
            lane = self._current_lane(index)
            for name, total in totals.items():
                rises[name] += total - lane.stats.get(name, 0.0)
            lane.stats = totals
        return dict(rises)
