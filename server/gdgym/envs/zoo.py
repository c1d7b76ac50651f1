"""What the two PettingZoo environments have in common."""

from typing import Any, Self, Unpack

from gymnasium import spaces

from gdgym.envs.options import GameName, Options
from gdgym.envs.rounds import Rounds


class ZooBase:
    def __init__(self, game: GameName, **options: Unpack[Options]) -> None:
        """Takes a GAME as the commands do, and the keys of `gdgym.envs.options.Options`."""
        self._rounds = Rounds(game, options)
        self.metadata: dict[str, Any] = {"name": "gdgym", "render_modes": ["human"]}
        self.render_mode = options.get("render_mode")
        self.possible_agents = self._rounds.names
        self.agents: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._rounds.agents[agent].observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._rounds.agents[agent].actions.space

    def render(self) -> None:
        """The window, if there is one, draws itself."""

    def close(self) -> None:
        self._rounds.engines.close()
