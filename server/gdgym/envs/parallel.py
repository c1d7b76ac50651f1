"""A PettingZoo environment whose agents all decide at once."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import pettingzoo  # type: ignore[import-untyped]

from gdgym.envs.observations import Observed
from gdgym.envs.options import GameName, Options
from gdgym.envs.zoo import ZooBase
from gdgym.errors import GdgymError

Infos = dict[str, dict[str, Any]]
TAKE_TURNS = "The agents do not all decide at once, as gdgym.ParallelEnv needs. Use gdgym.AECEnv."


class ParallelEnv(ZooBase, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Every agent of a scene, by default with one arena, named BEHAVIOR_0, BEHAVIOR_1 and so on."""

    def __init__(self, game: GameName, **options: Unpack[Options]) -> None:
        """Takes a GAME as the commands do, and the keys of `gdgym.envs.options.Options`."""
        super().__init__(game, **options)
        roles = self._rounds.engines.roles.values()
        if not all(role.together for role in roles) or len({r.first_frame for r in roles}) > 1:
            self.close()
            raise GdgymError(TAKE_TURNS)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observed], Infos]:
        """When no agent is left, and with no seed, the game just goes on."""
        self._rounds.begin(seed, whole_cast=False)
        self.agents = list(self._rounds.playing)
        return self._observe(self.agents)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observed], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        rounds = self._rounds
        rounds.require_playing()
        if missing := [name for name in rounds.deciding if name not in actions]:
            raise GdgymError(f"There is no action for {missing[0]}. Give one for each of `agents`.")
        reports = rounds.advance(
            {name: rounds.agents[name].actions.encode(actions[name]) for name in rounds.deciding}
        )
        if len(rounds.playing) > len(rounds.deciding):
            self.close()
            raise GdgymError(TAKE_TURNS)
        self.agents = list(rounds.playing)
        observations, infos = self._observe(reports)
        return (
            observations,
            {name: report.reward for name, report in reports.items()},
            {name: report.terminated for name, report in reports.items()},
            {name: report.truncated for name, report in reports.items()},
            infos,
        )

    def _observe(self, names: Iterable[str]) -> tuple[dict[str, Observed], Infos]:
        agents = {name: self._rounds.agents[name] for name in names}
        observations = {name: agent.observation() for name, agent in agents.items()}
        return observations, {name: agent.info() for name, agent in agents.items()}
