"""Turns a frame's bytes into arrays. docs/protocol.md gives the layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gdgym.errors import LinkError
from gdgym.spec import BehaviorSpec

MAX_AGENTS = 1 << 20

Floats = NDArray[np.float32]
Observations = list[NDArray[np.float32] | NDArray[np.uint8]]
"""One array of shape [rows, size] for each observation in the spec."""


@dataclass(frozen=True, slots=True)
class Block:
    """One behaviour's part of a frame.

    Its first `ended` rows are agents whose episode is over, with their last observation. The
    other rows want a decision. An agent that has restarted has a row of each kind.
    """

    spec: BehaviorSpec
    ended: int
    ids: NDArray[np.int32]
    rewards: Floats
    """Earned since the agent's previous decision."""
    sides: NDArray[np.uint8]
    observations: Observations
    terminated: NDArray[np.bool_]
    """For each ended row: true if the episode really ended, false if it was cut short."""
    returns: Floats
    lengths: Floats
    masks: NDArray[np.uint8]
    """For each deciding row: 1 for each allowed choice."""
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    """By name, in the spec's order, as [rows, size]."""

    @property
    def deciding(self) -> int:
        return len(self.ids) - self.ended

    @property
    def deciding_ids(self) -> NDArray[np.int32]:
        return self.ids[self.ended :]

    @property
    def deciding_observations(self) -> Observations:
        return [column[self.ended :] for column in self.observations]


Frame = list[Block]


class _Cursor:
    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._at = 0

    @property
    def at_end(self) -> bool:
        return self._at >= len(self._data)

    def take(self, dtype: DTypeLike, rows: int, width: int = 1) -> np.ndarray:
        try:
            array = np.frombuffer(self._data, dtype, rows * width, self._at)
        except ValueError:
            raise LinkError("The game sent a frame that is shorter than its counts say.") from None
        self._at += -(-array.nbytes // 4) * 4
        return array.reshape(rows, width)


def decode_frame(data: memoryview, specs: Sequence[BehaviorSpec]) -> Frame:
    """The arrays share `data`'s memory."""
    cursor = _Cursor(data)
    frame = []
    while not cursor.at_end:
        index, ended, deciding = cursor.take("<u4", 1, 3)[0].tolist()
        if index >= len(specs):
            raise LinkError(
                f"The game sent a frame for behavior {index}, which it never announced."
            )
        frame.append(_decode_block(cursor, specs[index], ended, deciding))
    if not any(block.deciding for block in frame):
        raise LinkError("The game sent a frame in which no agent wants a decision.")
    return frame


def _decode_block(cursor: _Cursor, spec: BehaviorSpec, ended: int, deciding: int) -> Block:
    rows = ended + deciding
    ids = cursor.take("<i4", rows)[:, 0]
    rewards = cursor.take("<f4", rows)
    sides = cursor.take("u1", rows)[:, 0]
    outcomes = cursor.take("<f4", ended, 3)
    observations = [cursor.take(entry.dtype, rows, entry.size) for entry in spec.observations]
    masks = cursor.take("u1", deciding, spec.mask_width)
    labels = {entry.name: cursor.take(entry.dtype, rows, entry.size) for entry in spec.labels}
    if rows and ids.view("<u4").max() >= MAX_AGENTS:
        raise LinkError(f"The game has more than {MAX_AGENTS:,} agents. Use fewer arenas.")
    # The addon reports these first, and by name. This keeps them out of the weights regardless.
    for column in [rewards, *observations, *labels.values()]:
        if column.dtype != np.uint8 and not np.isfinite(column).all():
            agent = ids[np.isfinite(column).all(axis=1).argmin()]
            raise LinkError(f'Agent {agent} of "{spec.name}" sent a NaN or infinite value.')
    terminated, returns, lengths = outcomes.T
    return Block(
        spec,
        ended,
        ids,
        rewards[:, 0],
        sides,
        observations,
        terminated > 0,
        returns,
        lengths,
        masks,
        labels,
    )
