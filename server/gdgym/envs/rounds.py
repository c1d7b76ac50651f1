"""Cuts a game whose agents each restart by themselves into PettingZoo's shared episodes.

PettingZoo lets no agent come back. So a round lasts until one that has finished wants to decide
again. Those still playing are then truncated, and the next round goes on from that very frame.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from gdgym.bridge.frames import Block, Floats
from gdgym.envs.actions import ActionLayout
from gdgym.envs.engines import Engines
from gdgym.envs.observations import ObservationLayout, Observed
from gdgym.envs.options import GameName, Options
from gdgym.errors import GdgymError


class Report(NamedTuple):
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False


class Agent:
    """Its spaces, and the latest that it has observed."""

    def __init__(self, observations: ObservationLayout, actions: ActionLayout) -> None:
        self._observations, self.actions = observations, actions
        self.observation_space = observations.space
        # PettingZoo's board games put the mask there, and its trainers look for it there.
        self._shows_mask = isinstance(actions.space, spaces.Discrete)
        if isinstance(actions.space, spaces.Discrete):
            mask = spaces.Box(0, 1, (int(actions.space.n),), np.int8)
            self.observation_space = spaces.Dict(observation=observations.space, action_mask=mask)
        self.forget()

    def forget(self) -> None:
        self._columns, self._row = self._observations.blank(1), 0
        self._mask = np.ones(self.actions.spec.mask_width, np.uint8)

    def see(self, block: Block, row: int) -> None:
        self._columns, self._row = list(block.observations), row
        self._mask[:] = 1 if row < block.ended else block.masks[row - block.ended]

    def observation(self) -> Observed:
        observed = self._observations.row(self._columns, self._row)
        if not self._shows_mask:
            return observed
        return {"observation": observed, "action_mask": self.actions.sampling_mask(self._mask)}

    def info(self) -> dict[str, Any]:
        return self.actions.info(self._mask)


class Rounds:
    def __init__(self, game: GameName, options: Options) -> None:
        self.engines = Engines(game, options, several=True)
        self._levels = options.get("levels")
        self.agents: dict[str, Agent] = {}
        self.names: list[str] = []
        """Every agent's so far. One that is spawned is added."""
        self._name_of: dict[tuple[str, int], str] = {}
        self._counts: Counter[str] = Counter()
        with self.engines.closing_on_error():
            for behavior, role in self.engines.roles.items():
                for id_ in sorted(role.ids):
                    self._name(behavior, id_)
        self._cast = list(self.names)
        self.playing: list[str] = []
        self.deciding: list[str] = []
        self._finished: set[str] = set()
        self._is_over = False

    def begin(self, seed: int | None, whole_cast: bool) -> None:
        """Starts with those who decide first, or also with the rest of the scene's first agents."""
        if seed is not None or not (self._is_over and self.engines.has_begun):
            self.engines.reload(seed)
        self._is_over, self._finished = False, set()
        for agent in self.agents.values():
            agent.forget()
        with self.engines.closing_on_error():
            rows = self._rows(ended=False)
        for name, (block, row) in rows.items():
            self.agents[name].see(block, row)
        self.deciding = list(rows)
        starters = {*rows, *(self._cast if whole_cast else ())}
        self.playing = [name for name in self.names if name in starters]

    def require_playing(self) -> None:
        self.engines.require_begun()
        if self._is_over:
            raise GdgymError("No agent is left. Call reset() before the next step().")

    def advance(self, actions: dict[str, Floats]) -> dict[str, Report]:
        """Takes an encoded action for each of `deciding`. Reports those with something new."""
        with self.engines.closing_on_error():
            self.engines[0].act([self._answer(block, actions) for block in self.engines[0].frame()])
            ended, deciding = self._rows(ended=True), self._rows(ended=False)
        reports = {}
        for name in self.playing:
            if name in ended:
                block, row = ended[name]
                self.agents[name].see(block, row)
                terminated = bool(block.terminated[row])
                reports[name] = Report(float(block.rewards[row]), terminated, not terminated)
                self._finished.add(name)
        self._is_over = not self._finished.isdisjoint(deciding)
        playing = dict.fromkeys(name for name in self.playing if name not in self._finished)
        for name, (block, row) in deciding.items():
            if name in playing or not self._is_over:
                self.agents[name].see(block, row)
                reports[name] = Report(float(block.rewards[row]))
                playing[name] = None
        if self._is_over:
            for name in playing:
                reports[name] = reports.get(name, Report())._replace(truncated=True)
        self.playing, self.deciding = ([], []) if self._is_over else ([*playing], [*deciding])
        return reports

    def _answer(self, block: Block, actions: dict[str, Floats]) -> Floats:
        names = [self._name(block.spec.name, id_) for id_ in block.deciding_ids.tolist()]
        values = np.array([actions[name] for name in names], np.float32)
        return self.agents[names[0]].actions.permit(values, block.masks) if names else values

    def _rows(self, ended: bool) -> dict[str, tuple[Block, int]]:
        """Where each agent that has ended, or else each that decides, is in the frame."""
        return {
            self._name(block.spec.name, id_): (block, row)
            for block in self.engines[0].frame()
            for row, id_ in enumerate(block.ids.tolist())
            if (row < block.ended) == ended
        }

    def _name(self, behavior: str, id_: int) -> str:
        if (behavior, id_) not in self._name_of:
            name = self._name_of[behavior, id_] = f"{behavior}_{self._counts[behavior]}"
            spec = self.engines.roles[behavior].spec
            self._counts[behavior] += 1
            self.agents[name] = Agent(ObservationLayout(spec), ActionLayout(spec, self._levels))
            self.names.append(name)
        return self._name_of[behavior, id_]
