"""A stable-baselines3 vectorised environment."""

import time
from typing import Any, Self, Unpack

import gymnasium
import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from gdgym.envs.lockstep import Lockstep
from gdgym.envs.observations import Observed
from gdgym.envs.options import GameName, Options
from gdgym.errors import GdgymError

MIXED_LEVELS = 5


class VecEnv(vec_env.VecEnv):
    """Each agent of each engine is one sub-environment. It reports episodes as `Monitor` does.

    stable-baselines3 has no mixed actions, so for those `levels` is 5 by default.

    Args:
        game: An example's name, a project folder, a .tscn file or an exported game.
        engines: How many Godot processes to run.
        options: See `gdgym.envs.options.Options`.
    """

    def __init__(self, game: GameName, *, engines: int = 1, **options: Unpack[Options]) -> None:
        self._steps = steps = Lockstep(game, engines, options, mixed_levels=MIXED_LEVELS)
        self._made_at = time.monotonic()
        self.behavior = steps.spec
        self.render_mode = options.get("render_mode")
        self.num_envs = steps.size
        super().__init__(steps.size, steps.observations.space, steps.actions.space)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(self) -> Observed:
        """Loads every scene afresh, with the seed that `seed()` gave since the last reset."""
        observed = self._steps.reset(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        return observed

    def step_async(self, actions: np.ndarray) -> None:
        self._steps.send(actions)
        # The library wants a dict for each agent. They are made while the engines step.
        self._infos: list[dict[str, Any]] = [
            {"TimeLimit.truncated": False} for _ in range(self.num_envs)
        ]

    def step_wait(self) -> VecEnvStepReturn:
        step, infos = self._steps.receive(), self._infos
        done = step.terminated | step.truncated
        seconds = round(time.monotonic() - self._made_at, 6)
        for row in np.flatnonzero(step.idle).tolist():
            infos[row]["idle"] = True
        for row, last in self._steps.last_observations(done).items():
            earned, length = float(self._steps.returns[row]), int(self._steps.lengths[row])
            infos[row] |= {
                "terminal_observation": last,
                "TimeLimit.truncated": bool(step.truncated[row]),
                "episode": {"r": earned, "l": length, "t": seconds},
            }
        return step.observations, step.rewards, done, infos

    def action_masks(self) -> np.ndarray:
        """[num_envs, choices]: True for each allowed choice, branch after branch."""
        return self._steps.masks()

    def render(self, mode: str | None = None) -> None:
        """The window, if there is one, draws itself."""

    def close(self) -> None:
        self._steps.engines.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The sub-environments have no objects of their own, and share this one's attributes."""
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) < self.num_envs:
            raise GdgymError("The sub-environments share their attributes. Leave indices out.")
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(
                f'The sub-environments have no method "{method_name}", only "action_masks".'
            )
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
