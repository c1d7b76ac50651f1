"""Self-play: a pool of past policies to play against, and an Elo rating among them."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np

from gdgym.errors import GdgymError
from gdgym.learn.matches import Match, Record
from gdgym.learn.policy import Policy
from gdgym.runs.checkpoint import LeagueState
from gdgym.runs.config import SelfPlaySettings

ELO_PER_GAME = 2.0
MAX_ELO_STEP = 64.0


class League:
    """Each member of the pool has a policy for every behaviour, so sides need not be alike."""

    def __init__(
        self,
        settings: SelfPlaySettings,
        state: LeagueState,
        pool: list[dict[str, Policy]],
        sides: Sequence[int],
        seed: int,
    ) -> None:
        if len(set(sides)) < 2:
            raise GdgymError(
                "Self-play needs trainable agents on two sides. Set Side to 1 on the opponents."
            )
        self.pool = pool
        self._settings = settings
        self._state = state
        self._sides = sorted(set(sides))
        self._random = np.random.default_rng(seed)

    def arrange(
        self, policies: Mapping[str, Policy], steps: int, engines: int
    ) -> list[Match | None]:
        """One match for each engine. With None, the latest policy plays, and learns, every side."""
        if not self.pool or steps - self._state.snapshot_step >= self._settings.snapshot_steps:
            self._snapshot(policies, steps)
        return [self._draw() for _ in range(engines)]

    def rate(self, records: Mapping[Match, Record]) -> float:
        """Returns the new rating."""
        for match, record in records.items():
            if record.games:
                expected = 1 / (1 + 10 ** ((match.rating - self._state.rating) / 400))
                weight = min(ELO_PER_GAME * record.games, MAX_ELO_STEP)
                self._state.rating += weight * (record.score - expected)
        return self._state.rating

    def _draw(self) -> Match | None:
        if self._random.random() < self._settings.latest_share:
            return None
        index = self._random.integers(len(self.pool))
        side = int(self._random.choice(self._sides))
        return Match(side, self.pool[index], self._state.pool_ratings[index])

    def _snapshot(self, policies: Mapping[str, Policy], steps: int) -> None:
        # Dropping one at random, not the oldest, keeps some early styles of play in the pool.
        while len(self.pool) >= self._settings.pool_size:
            index = self._random.integers(len(self.pool))
            del self.pool[index], self._state.pool_ratings[index]
        self.pool.append(copy.deepcopy(dict(policies)))
        self._state.pool_ratings.append(self._state.rating)
        self._state.snapshot_step = steps
