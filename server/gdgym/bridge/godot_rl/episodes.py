"""Turns one behaviour's share of each step into a block."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import Block, Floats, Observations
from gdgym.bridge.godot_rl.spaces import Behavior
from gdgym.bridge.godot_rl.values import ObservationReader


class Episodes:
    """The game has one `done` flag, and by then shows the next episode or the last one's end.

    So every end counts as a real one, which needs no last observation, and the observation
    before it stands in for that.
    """

    def __init__(self, behavior: Behavior) -> None:
        self._spec = behavior.spec
        self._agents = behavior.agents
        self._ids = np.array(behavior.agents, np.int32)
        self._readers = [ObservationReader(*entry) for entry in behavior.spaces.items()]
        self._masks = np.ones((len(self._ids), self._spec.mask_width), np.uint8)
        self._returns = np.zeros(len(self._ids), np.float32)
        self._lengths = np.zeros(len(self._ids), np.float32)
        self._latest: Observations = []

    def begin(self, sent: Sequence[Any]) -> Block:
        """Takes every agent's observation, as does `advance`."""
        self._returns[:] = self._lengths[:] = 0
        self._latest = self._read(sent)
        return self._block(np.zeros(0, np.intp), self._ids, self._returns.copy(), self._latest)

    def advance(self, sent: Sequence[Any], rewards: Floats, done: NDArray[np.bool_]) -> Block:
        before, self._latest = self._latest, self._read(sent)
        ids, observations, rewards = self._ids, self._latest, rewards[self._ids]
        self._returns += rewards
        self._lengths += 1
        (ended,) = done[ids].nonzero()
        if len(ended):
            pairs: Iterable[tuple[np.ndarray, np.ndarray]] = zip(before, observations, strict=True)
            observations = [np.concatenate([old[ended], new]) for old, new in pairs]
            rewards = np.concatenate([rewards[ended], np.where(done[ids], np.float32(0), rewards)])
            ids = np.concatenate([ids[ended], ids])
        block = self._block(ended, ids, rewards, observations)
        self._returns[ended] = self._lengths[ended] = 0
        return block

    def _read(self, sent: Sequence[Any]) -> Observations:
        return [reader.read(sent, self._agents) for reader in self._readers]

    def _block(
        self,
        ended: NDArray[np.intp],
        ids: NDArray[np.int32],
        rewards: Floats,
        observations: Observations,
    ) -> Block:
        return Block(
            self._spec,
            len(ended),
            ids,
            rewards,
            np.zeros(len(ids), np.uint8),
            observations,
            np.ones(len(ended), bool),
            self._returns[ended],
            self._lengths[ended],
            self._masks,
        )
