"""A PettingZoo environment whose agents decide one after another."""

from typing import Any

import pettingzoo  # type: ignore[import-untyped]

from gdgym.bridge.frames import Floats
from gdgym.envs.observations import Observed
from gdgym.envs.rounds import Report
from gdgym.envs.zoo import ZooBase


class AECEnv(ZooBase, pettingzoo.AECEnv):  # type: ignore[misc]
    """Every agent of a scene, by default with one arena, named BEHAVIOR_0, BEHAVIOR_1 and so on.

    Agents that decide on the same tick are asked in turn, and their actions take effect together.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """When no agent is left, and with no seed, the game just goes on."""
        self._rounds.begin(seed, whole_cast=True)
        self._chosen: dict[str, Floats] = {}
        self.agents = []
        self.rewards: dict[str, float] = {}
        self._cumulative_rewards: dict[str, float] = {}
        self.terminations: dict[str, bool] = {}
        self.truncations: dict[str, bool] = {}
        self.infos: dict[str, dict[str, Any]] = {}
        self._take(dict.fromkeys(self._rounds.playing, Report()))
        self._select()

    def observe(self, agent: str) -> Observed:
        """What it saw at its latest decision or end. Zeros before its first."""
        return self._rounds.agents[agent].observation()

    def step(self, action: Any) -> None:
        if self.agents and self._is_done(self.agent_selection):
            self._was_dead_step(action)
        else:
            self._rounds.require_playing()
            name = self.agent_selection
            self._chosen[name] = self._rounds.agents[name].actions.encode(action)
            self._cumulative_rewards[name] = 0.0
            self.rewards = dict.fromkeys(self.agents, 0.0)
            if len(self._chosen) == len(self._rounds.deciding):
                chosen, self._chosen = self._chosen, {}
                self._take(self._rounds.advance(chosen))
        self._select()

    def _take(self, reports: dict[str, Report]) -> None:
        for name, report in reports.items():
            if name not in self.rewards:
                self.agents.append(name)
                self._cumulative_rewards[name] = 0.0
            self.rewards[name], self.terminations[name], self.truncations[name] = report
            self._cumulative_rewards[name] += report.reward
            self.infos[name] = self._rounds.agents[name].info()

    def _is_done(self, name: str) -> bool:
        return self.terminations[name] or self.truncations[name]

    def _select(self) -> None:
        """Agents that are done go first, to be taken off the list."""
        waiting = [*filter(self._is_done, self.agents), *self._rounds.deciding[len(self._chosen) :]]
        if waiting:
            self.agent_selection: str = waiting[0]
