"""What each agent of one engine remembers between decisions."""

import numpy as np

from gdgym.bridge.frames import Block, Floats


class MemoryTable:
    """One row for each agent id. A row is zero at the start of an episode."""

    def __init__(self, size: int) -> None:
        self._rows = np.zeros((0, size), np.float32)

    def recall(self, block: Block) -> Floats:
        """The state that each row of the block, ended or deciding, came with."""
        needed = int(block.ids.max()) + 1
        if needed > len(self._rows):
            self._rows = np.pad(self._rows, ((0, needed), (0, 0)))
        states = self._rows[block.ids]
        if block.ended and states.size:
            restarted = np.isin(block.deciding_ids, block.ids[: block.ended])
            states[block.ended :][restarted] = 0
        return states

    def store(self, block: Block, states: Floats) -> None:
        """Takes the new state of each deciding row."""
        self._rows[block.ids[: block.ended]] = 0
        self._rows[block.deciding_ids] = states

    def distinct(self) -> list[float]:
        """Every value that some agent holds."""
        values: list[float] = np.unique(self._rows).tolist()
        return values
