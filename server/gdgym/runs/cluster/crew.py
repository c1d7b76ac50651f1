"""A crew of Ray actors."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import ray

from gdgym.bridge.tally import Tally
from gdgym.engine.game import Game
from gdgym.engine.progress import announce
from gdgym.learn.collector import Harvest
from gdgym.learn.expert import Experts
from gdgym.learn.matches import Match
from gdgym.learn.policy import Policy
from gdgym.runs import trial
from gdgym.runs.cluster.member import Member
from gdgym.runs.cluster.merging import merge_harvests
from gdgym.runs.cluster.parcel import pack
from gdgym.runs.cluster.roster import Roster
from gdgym.runs.cluster.shares import MIN_STEPS_PER_AGENT, share_out
from gdgym.runs.cluster.worker import Assignment, Stage, weights_of
from gdgym.runs.config import TrainConfig
from gdgym.spec import BehaviorSpec

START_GRACE_SECONDS = 30.0
"""How long the first worker to start waits for the others. Later ones join as they can."""
GRACE_SECONDS = 2.0
"""A job is given up this long after three times what the quickest took."""
MAX_TRIAL_WORKERS = 8


@contextmanager
def ray_crew(
    game: Game, godot: Path | None, config: TrainConfig, experts: Experts, stage: Stage
) -> Iterator["RayCrew"]:
    """Ray must be connected. `godot` is for this machine alone."""
    parcel, files = pack(game)
    assignment = Assignment(parcel, ray.put(files), config, experts, godot, stage)
    del files
    with closing(Roster(assignment)) as roster:
        yield RayCrew(roster)


class RayCrew:
    """A rollout is played with one set of weights. What comes too late for it is thrown away.

    So the policy lag is the algorithm's own, however slow a node is.
    """

    def __init__(self, roster: Roster) -> None:
        self.stop = threading.Event()
        self._roster = roster
        self._weights: Any = None
        self._max_agents = 0
        self._told_of_spares = False

    @property
    def size(self) -> int:
        return len(self._roster.members)

    @property
    def restarts(self) -> int:
        return self._roster.restarts

    def survey(self) -> tuple[list[Tally], list[BehaviorSpec]]:
        roster, deadline = self._roster, math.inf
        while not roster.ready or (len(roster.ready) < self.size and time.monotonic() < deadline):
            roster.poll()
            if roster.ready:
                deadline = min(deadline, time.monotonic() + START_GRACE_SECONDS)
        roster.training = True
        nodes = {member.node for member in roster.ready}
        announce(f"Ray: {len(roster.ready)} engine(s) on {len(nodes)} node(s).")
        return [member.scene for member in roster.ready if member.scene], roster.ready[0].specs

    def begin(self, lesson: int, steps: int) -> None:
        """Each worker follows with its next job."""
        self._roster.assignment = replace(self._roster.assignment, stage=(lesson, steps))

    def copy_weights(self, policies: Mapping[str, Policy]) -> None:
        self._weights = weights_of(policies)

    def collect(self, steps: int, matches: Sequence[Match | None]) -> Harvest:
        assignment, weights = self._roster.assignment, ray.put(self._weights)
        packed: list[Any] = [m and _packed(m) for m in matches]
        fewest = MIN_STEPS_PER_AGENT[assignment.config.algo]
        self._max_agents = max(self._max_agents, steps // fewest)

        def hand_out(idle: list[Member]) -> None:
            agents, rates = [m.agents for m in idle], [m.rate for m in idle]
            shares = share_out(steps, self._max_agents, agents, rates)
            self._tell_of_spares(shares, sum(agents) * fewest)
            for index, (member, share) in enumerate(zip(idle, shares, strict=True)):
                if share:
                    own = [packed[index % len(packed)]] if packed else []
                    member.job = member.actor.collect.remote(assignment.stage, weights, share, own)

        return merge_harvests([harvest for harvest, _ in self._gather(hand_out)])

    def try_out(self, policies: Mapping[str, Policy], steps: int) -> dict[str, dict[str, float]]:
        stage, weights = self._roster.assignment.stage, ray.put(weights_of(policies))
        counted = min(steps, int(trial.MAX_STEPS / trial.SHARE_OF_TRAINING))

        def hand_out(idle: list[Member]) -> None:
            chosen = sorted(idle, key=lambda member: -(member.rate or 0))[:MAX_TRIAL_WORKERS]
            for member in chosen:
                member.job = member.actor.try_out.remote(stage, weights, counted // len(chosen))

        scores: dict[str, list[dict[str, float]]] = defaultdict(list)
        for result in self._gather(hand_out):
            for name, own in result.items():
                scores[name].append(own)
        self._roster.refresh()
        return {
            name: {way: fmean(own[way] for own in all_own) for way in all_own[0]}
            for name, all_own in scores.items()
        }

    def logs(self) -> list[list[str]]:
        return self._roster.logs

    def _gather(self, hand_out: Callable[[list[Member]], None]) -> list[Any]:
        """Has `hand_out` give jobs to idle workers. Returns at least one result, unless stopped."""
        roster = self._roster
        results: list[Any] = []
        awaited: set[Member] = set()
        began, deadline = 0.0, math.inf
        while not self.stop.is_set() and time.monotonic() < deadline and (awaited or not results):
            if not awaited and (idle := [member for member in roster.ready if not member.job]):
                hand_out(idle)
                awaited, began = {member for member in idle if member.job}, time.monotonic()
            for member, result in roster.poll().items():
                if isinstance(result, tuple):  # Even a late harvest tells of its worker's speed.
                    member.rate = fmean([member.rate or result[1], result[1]])
                if member in awaited:
                    awaited.remove(member)
                    results.append(result)
                    now = time.monotonic()
                    deadline = min(deadline, now + 2 * (now - began) + GRACE_SECONDS)
            awaited.intersection_update(roster.members)
        return results

    def _tell_of_spares(self, shares: list[int], needed: int) -> None:
        if not all(shares) and not self._told_of_spares:
            self._told_of_spares = True
            announce(
                f"Warning: the rollout is too short for so many agents, so {shares.count(0)} of "
                f"{len(shares)} engines stand by. Lower --arenas, or set rollout_steps = {needed} "
                "under [learning] and train for more steps."
            )


def _packed(match: Match) -> Any:
    weights: Any = weights_of(match.opponents)
    return replace(match, opponents=weights)
