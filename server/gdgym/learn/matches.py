"""Who plays against whom in self-play."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import Block, Floats
from gdgym.learn.memory import MemoryTable
from gdgym.learn.policy import Policy


@dataclass(frozen=True, eq=False)
class Match:
    """One side learns, and these policies play all the others."""

    side: int
    opponents: Mapping[str, Policy]
    rating: float = 0.0
    """The opponents'."""


Seats = list[tuple[Match, NDArray[np.bool_]]]
"""Each match that some of a block's rows play in, and which rows those are."""


@dataclass
class Record:
    """How a match went. An episode is won if its last reward is positive."""

    games: int = 0
    wins: int = 0
    opponent_games: int = 0
    opponent_wins: int = 0

    @property
    def score(self) -> float:
        """1 for a win, a half for a draw and 0 for a loss, on average."""
        losses = self.opponent_wins / max(self.opponent_games, 1)
        return (1 + self.wins / max(self.games, 1) - losses) / 2

    def add(self, won: NDArray[np.bool_], opponent_won: NDArray[np.bool_]) -> None:
        self.games += len(won)
        self.wins += int(won.sum())
        self.opponent_games += len(opponent_won)
        self.opponent_wins += int(opponent_won.sum())


class Seating:
    """Keeps each of one engine's agents in one match for a whole episode."""

    def __init__(self) -> None:
        self._matches: dict[float, Match] = {}
        self._latest = 0
        # Each agent's match number. A table's 0 at an episode's start means not yet seated.
        self._tables: dict[str, MemoryTable] = defaultdict(lambda: MemoryTable(1))

    def offer(self, match: Match | None) -> None:
        """Sets the match for episodes that begin from now on. With None, every side learns."""
        in_play = set().union(*(table.distinct() for table in self._tables.values()))
        self._matches = {n: kept for n, kept in self._matches.items() if n in in_play}
        self._latest += 1
        if match:
            self._matches[self._latest] = match

    def look_up(self, block: Block) -> Seats:
        return self._seats(self._tables[block.spec.name].recall(block)) if self._latest else []

    def seat(self, block: Block) -> Seats:
        """As `look_up`, after seating the agents whose episode is beginning."""
        if not self._latest:
            return []
        table = self._tables[block.spec.name]
        numbers = table.recall(block)
        numbers[numbers == 0] = self._latest
        table.store(block, numbers[block.ended :])
        return self._seats(numbers)

    def _seats(self, numbers: Floats) -> Seats:
        found = ((match, numbers[:, 0] == number) for number, match in self._matches.items())
        return [(match, rows) for match, rows in found if rows.any()]
