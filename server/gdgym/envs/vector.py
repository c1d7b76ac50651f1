"""A Gymnasium vector environment."""

from enum import Enum
from typing import Any, Self, Unpack

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space

from gdgym.envs.lockstep import Lockstep
from gdgym.envs.observations import Observed
from gdgym.envs.options import GameName, Options
from gdgym.errors import GdgymError

SAME_STEP, NEXT_STEP = "SameStep", "NextStep"
# Gymnasium 1.0 has no such class, and its wrappers take every environment to be NEXT_STEP.
_MODES = getattr(gymnasium.vector, "AutoresetMode", None)

Info = dict[str, Any]


class VectorEnv(gymnasium.vector.VectorEnv[Observed, Any, np.ndarray]):
    """Each agent of each engine is one sub-environment.

    Args:
        game: An example's name, a project folder, a .tscn file or an exported game.
        engines: How many Godot processes to run.
        autoreset_mode: "SameStep" or "NextStep", or Gymnasium's `AutoresetMode` for either. The
            default is the first, except with Gymnasium 1.0, which knows only the second.
        options: See `gdgym.envs.options.Options`.
    """

    def __init__(
        self,
        game: GameName,
        *,
        engines: int = 1,
        autoreset_mode: str | Enum | None = None,
        **options: Unpack[Options],
    ) -> None:
        mode = autoreset_mode.value if isinstance(autoreset_mode, Enum) else autoreset_mode
        mode = mode or (SAME_STEP if _MODES else NEXT_STEP)
        if mode not in (SAME_STEP, NEXT_STEP):
            raise GdgymError(
                f'autoreset_mode is {mode!r}. Agents restart by themselves: give "{SAME_STEP}" or '
                f'"{NEXT_STEP}".'
            )
        self._same_step = mode == SAME_STEP
        self._steps = Lockstep(game, engines, options, next_step=not self._same_step)
        self.behavior = self._steps.spec
        self.metadata = {
            "render_modes": ["human"],
            "autoreset_mode": _MODES(mode) if _MODES else mode,
        }
        self.render_mode = options.get("render_mode")
        self.num_envs = self._steps.size
        self.single_observation_space = self._steps.observations.space
        self.single_action_space = self._steps.actions.space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observed, Info]:
        """Loads every scene afresh. One seed covers them all."""
        if isinstance(seed, list | tuple) or not np.all((options or {}).get("reset_mask", True)):
            raise GdgymError(
                "The agents of an engine share a scene, so they cannot be seeded or reset one by "
                "one. Give reset() one seed, and no reset_mask."
            )
        super().reset(seed=seed)
        return self._steps.reset(seed), self._mask_info()

    def step(self, actions: Any) -> tuple[Observed, np.ndarray, np.ndarray, np.ndarray, Info]:
        self._steps.send(actions)
        step = self._steps.receive()
        info = self._mask_info() | {"idle": step.idle, "_idle": np.ones(self.num_envs, bool)}
        done = step.terminated | step.truncated
        if self._same_step and done.any():
            last = np.full(self.num_envs, None, object)
            for row, observed in self._steps.last_observations(done).items():
                last[row] = observed
            info |= {"final_obs": last, "_final_obs": done}
            info |= {"final_info": {}, "_final_info": done.copy()}
        rewards = step.rewards.astype(np.float64)
        return step.observations, rewards, step.terminated, step.truncated, info

    def action_masks(self) -> np.ndarray:
        """[num_envs, choices]: True for each allowed choice, branch after branch."""
        return self._steps.masks()

    def render(self) -> None:
        """The window, if there is one, draws itself."""

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_steps"):  # Gymnasium closes even one that failed to start.
            self._steps.engines.close()

    def _mask_info(self) -> Info:
        if not self.behavior.mask_width:
            return {}
        mask = self.action_masks().view(np.int8)
        return {"action_mask": mask, "_action_mask": np.ones(self.num_envs, bool)}
