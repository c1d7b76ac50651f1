"""Experience: a log of rows in the order they happened, and the trajectories sorted out of it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import MAX_AGENTS, Block, Floats, Observations
from gdgym.learn.expert import Advice
from gdgym.learn.policy import Decision

Indices = NDArray[np.intp]


class Row(IntEnum):
    DECIDED = 0
    TERMINATED = 1
    CUT = 2
    """The episode was truncated, or the rollout stopped here. The future has a value."""
    DEMONSTRATED = 3
    """The expert's action was played, so the reward says nothing of the policy."""


@dataclass(frozen=True)
class Rollout:
    """Rows sorted by agent and then by time, so that row i + 1 is what came of row i."""

    agents: NDArray[np.int64]
    kinds: NDArray[np.int8]
    rewards: Floats
    """Earned on the way to the row."""
    states: Floats
    masks: NDArray[np.uint8]
    actions: Floats
    log_probs: Floats
    advice: Floats
    """The expert's actions, or NaN. Of width 0 with no expert."""
    observations: Observations
    labels: dict[str, np.ndarray]

    @property
    def is_decision(self) -> NDArray[np.bool_]:
        return np.asarray((self.kinds == Row.DECIDED) | (self.kinds == Row.DEMONSTRATED))

    @property
    def is_step(self) -> NDArray[np.bool_]:
        """Decisions whose outcome is known: the rows to learn from."""
        followed = np.append(self.agents[1:] == self.agents[:-1], False)
        return np.asarray(followed & self.is_decision)

    @property
    def is_own_step(self) -> NDArray[np.bool_]:
        """Those that the policy took itself."""
        return np.asarray(self.is_step & (self.kinds == Row.DECIDED))

    def advantages(self, values: Floats, gamma: float, gae_lambda: float) -> Floats:
        """Generalised advantage estimates (Schulman et al., 2015). Zero where no own step is."""
        is_step = self.is_own_step
        worth = self.rewards + gamma * values * (self.kinds != Row.TERMINATED)
        total = np.where(is_step, np.roll(worth, -1) - values, np.float32(0))
        carry = is_step * np.float32(gamma * gae_lambda)
        # Each pass doubles how far ahead a row has summed, so no loop runs over agents or time.
        reach = 1
        while reach < len(total) and carry.any():
            total[:-reach] += carry[:-reach] * total[reach:]
            carry[:-reach] *= carry[reach:]
            reach *= 2
        return total.astype(np.float32)

    def sequences(self, length: int) -> tuple[Indices, NDArray[np.bool_]]:
        """Cuts the steps into runs of at most `length` that stay within one episode.

        Returns row numbers as [sequences, length], and which of them are real and not padding.
        """
        rows = np.flatnonzero(self.is_step)
        begins_run = np.diff(rows, prepend=-2) > 1
        run_start = np.maximum.accumulate(np.where(begins_run, rows, 0))
        firsts = np.flatnonzero((rows - run_start) % length == 0)
        sizes = np.diff(firsts, append=len(rows))
        offsets = np.arange(sizes.max(initial=1))
        valid = offsets < sizes[:, None]
        return rows[firsts, None] + offsets * valid, valid


class RolloutLog:
    """Gathers one behaviour's rows from all engines."""

    def __init__(self) -> None:
        self._chunks: list[list[np.ndarray]] = []
        self._label_names: list[str] = []
        self._abandoned: list[int] = []

    def add(
        self,
        engine: int,
        block: Block,
        states: Floats,
        decision: Decision | None,
        learning: np.ndarray,
        advice: Advice | None = None,
    ) -> None:
        """A deciding row that has no decision, or is not `learning`, only closes a trajectory."""
        rows, ended = len(block.ids), block.ended
        kinds = np.where(learning & bool(decision), Row.DECIDED, Row.CUT).astype(np.int8)
        kinds[:ended] = np.where(block.terminated, Row.TERMINATED, Row.CUT)
        masks = np.ones((rows, block.spec.mask_width), np.uint8)
        masks[ended:] = block.masks
        actions = np.zeros((rows, block.spec.action_width), np.float32)
        log_probs = np.zeros(rows, np.float32)
        if decision:
            actions[ended:] = decision.proposed
            log_probs[ended:] = decision.log_probs
        agents = block.ids.astype(np.int64) + engine * MAX_AGENTS
        rewards = block.rewards.copy()  # A view would keep the whole frame in memory.
        advised = np.empty((rows, 0), np.float32)
        if advice:
            kinds[advice.demonstrating & (kinds == Row.DECIDED)] = Row.DEMONSTRATED
            rewards += advice.bonus
            advised = advice.actions
        self._label_names = [*block.labels]
        plain: list[np.ndarray] = [
            agents,
            kinds,
            rewards,
            states,
            masks,
            actions,
            log_probs,
            advised,
        ]
        self._chunks.append([*plain, *block.labels.values(), *block.observations])

    def abandon(self, engine: int) -> None:
        """No outcome will come for the decisions that this engine's agents are waiting on."""
        self._abandoned.append(engine)

    def take(self) -> Rollout | None:
        """Hands over the log. Decisions that still await their outcome stay, for the next one."""
        if not self._chunks:
            return None
        joined = [np.concatenate(parts) for parts in zip(*self._chunks, strict=True)]
        order = np.argsort(joined[0], kind="stable")
        columns = [column[order] for column in joined]
        agents, kinds, rewards, states, masks, actions, log_probs, advice, *rest = columns
        labels = dict(zip(self._label_names, rest, strict=False))
        observations = rest[len(labels) :]
        rollout = Rollout(
            agents, kinds, rewards, states, masks, actions, log_probs, advice, observations, labels
        )
        waiting = rollout.is_decision & ~rollout.is_step
        if self._abandoned:
            waiting &= ~np.isin(agents // MAX_AGENTS, self._abandoned)
            self._abandoned = []
        self._chunks = [[column[waiting] for column in columns]] if waiting.any() else []
        return rollout
