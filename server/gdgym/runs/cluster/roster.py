"""Keeps the cluster's CPUs filled with workers, as nodes come and go."""

import itertools
import math
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

import ray
from ray.exceptions import RayError

from gdgym.engine.progress import announce
from gdgym.errors import GdgymError, LinkError, SceneError
from gdgym.runs.cluster.member import LostError, Member
from gdgym.runs.cluster.worker import Assignment
from gdgym.runs.config import engines_for
from gdgym.runs.seeds import derive_seed

POLL_SECONDS = 0.2
HIRE_SECONDS = 3.0
CLOSE_SECONDS = 2.0


class Roster:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.members: list[Member] = []
        self.training = False
        """Until then, a node that cannot start the game is an error, and not just left out."""
        self._former_restarts = 0
        self._last_log: list[str] = []
        self._barred: set[str] = set()
        self._numbers = itertools.count()
        self._own_node = ray.get_runtime_context().get_node_id()
        self._tended_at = 0.0
        self._hire()
        if not self.members:
            raise GdgymError("The cluster has no CPUs. Add a node with `ray start --address`.")
        if len(self.members) < (wanted := assignment.config.engines or 0):
            announce(f"Warning: the cluster has CPUs for {len(self.members)} of {wanted} engines.")

    @property
    def ready(self) -> list[Member]:
        return [member for member in self.members if member.scene]

    @property
    def restarts(self) -> int:
        """A lost worker counts as one."""
        return self._former_restarts + sum(member.restarts for member in self.members)

    @property
    def logs(self) -> list[list[str]]:
        """That of the worker that was lost last comes after the others."""
        return [*(member.log for member in self.members), self._last_log]

    def poll(self) -> dict[Member, Any]:
        """Waits briefly. Returns the result of each job that is done, starts aside."""
        jobs = {member.job: member for member in self.members if member.job}
        done = ray.wait([*jobs], timeout=POLL_SECONDS)[0] if jobs else []
        if done and len(jobs) > 1:
            done = ray.wait([*jobs], num_returns=len(jobs), timeout=0)[0]
        tending = time.monotonic() > self._tended_at + POLL_SECONDS
        finished, results = {jobs[job] for job in done}, {}
        for member in self.members:
            try:
                if member in finished and (result := member.take_result()) is not None:
                    results[member] = result
                if tending:
                    member.check_pulse()
            except (GdgymError, OSError) as error:
                self._drop(member, error)
        if tending:
            self._tended_at = time.monotonic()
            if self._tended_at > self._hired_at + HIRE_SECONDS:
                self._hire()
        return results

    def refresh(self) -> None:
        """Brings logs and restarts up to date, if the workers answer at once."""
        for member in self.members:
            member.pulse = member.pulse or member.actor.pulse.remote()
        asked = {member.pulse: member for member in self.ready}
        for pulse in ray.wait([*asked], num_returns=len(asked), timeout=CLOSE_SECONDS)[0]:
            with suppress(LostError):
                asked[pulse].hear_pulse()

    def close(self) -> None:
        with suppress(RayError):
            closing = [member.actor.close.remote() for member in self.ready]
            ray.wait(closing, num_returns=len(closing), timeout=CLOSE_SECONDS)
            for member in self.members:
                ray.kill(member.actor)

    def _drop(self, member: Member, error: Exception) -> None:
        """Raises the errors that every other worker would meet too."""
        of_the_node = isinstance(error, LostError | LinkError | OSError) or not member.scene
        if isinstance(error, SceneError) or not of_the_node:
            raise error
        if not self.training and not isinstance(error, LostError):
            raise GdgymError(f"On the node {member.address}: {error}") from error
        ray.kill(member.actor)
        self.members = [other for other in self.members if other is not member]
        self._former_restarts += member.restarts + bool(member.scene)
        self._last_log = member.log or self._last_log
        if member.rate is None or not isinstance(error, LostError):
            self._barred.add(member.node)  # Another would fare no better there.
        if not self.members:
            self._hire()
        if not self.members:
            raise GdgymError(
                f"No node of the cluster is left to play. The last was {member.address}: {error}"
            ) from error
        what = "lost" if member.scene else "could not start"
        announce(f"Warning: {what} an engine on {member.address}. {error}")

    def _hire(self) -> None:
        """Each goes to the node with the most room, so that a lost node costs the least."""
        self._hired_at = time.monotonic()
        config = self.assignment.config
        listed = ray.nodes()  # type: ignore[no-untyped-call]
        nodes = {node["NodeID"]: node for node in listed if node["Alive"]}
        room = Counter({key: int(node["Resources"].get("CPU", 0)) for key, node in nodes.items()})
        if not config.engines:
            room[self._own_node] = engines_for(room[self._own_node])
        room -= Counter(member.node for member in self.members)
        room = Counter({key: free for key, free in room.items() if key not in self._barred})
        while room and len(self.members) < (config.engines or math.inf):
            node = room.most_common(1)[0][0]
            room -= Counter([node])
            seed = derive_seed(config.seed, "worker", next(self._numbers))
            own = replace(
                self.assignment,
                config=config.model_copy(update={"seed": seed, "engines": 1, "port": 0}),
                godot=self.assignment.godot if node == self._own_node else None,
            )
            self.members = [*self.members, Member(node, nodes[node]["NodeManagerAddress"], own)]
