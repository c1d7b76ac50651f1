"""A Gymnasium environment for one agent."""

from collections.abc import Callable
from typing import Any, Literal, Unpack

import gymnasium
import numpy as np

from gdgym.bridge.frames import Block, Floats
from gdgym.envs.actions import ActionLayout
from gdgym.envs.engines import Engines
from gdgym.envs.observations import ObservationLayout, Observed
from gdgym.envs.options import GameName, Options
from gdgym.errors import GdgymError

MAX_WAIT = 10_000
"""How many turns the others may have in a row."""

Info = dict[str, Any]
Player = Callable[[Observed, np.ndarray], Any]
"""Takes an observation and a mask like that of `action_masks()`, and returns an action."""


class Env(gymnasium.Env[Observed, Any]):
    """The first agent of a behaviour, by default in a scene with one arena.

    Args:
        game: An example's name, a project folder, a .tscn file or an exported game.
        others: What plays the behaviour's other agents, if it has any: "random", or a function
            from an observation and a mask to an action.
        options: See `gdgym.envs.options.Options`.
    """

    metadata = {"render_modes": ["human"], "render_fps": 60}  # noqa: RUF012 (as its base has it)

    def __init__(
        self,
        game: GameName,
        *,
        others: Player | Literal["random"] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if not (others is None or others == "random" or callable(others)):
            raise GdgymError(f'others is {others!r}. Give "random", or a function.')
        self._others = others
        self._engines = Engines(game, options)
        with self._engines.closing_on_error():
            (role,) = self._engines.roles.values()
            self.behavior = role.spec
            if len(role.ids) > 1:
                self._require_others()
            self._actions = ActionLayout(role.spec, options.get("levels"))
        self._observations = ObservationLayout(role.spec)
        self.observation_space = self._observations.space
        self.action_space = self._actions.space
        # Drawing from a space of its own leaves the learner's draws as they were seeded.
        self._random_actions = ActionLayout(role.spec, options.get("levels")).space
        self.render_mode = options.get("render_mode")
        self._id = min(role.ids)
        self._mask = np.ones(role.spec.mask_width, np.uint8)
        self._has_ended = False

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observed, Info]:
        """After an episode's end, and with no seed, the game just goes on to the next one."""
        super().reset(seed=seed)
        if seed is not None or not (self._has_ended and self._engines.has_begun):
            self._engines.reload(seed)
            self._random_actions.seed(int(self.np_random.integers(1 << 31)))
        self._has_ended = False
        with self._engines.closing_on_error():
            return self._observe(*self._await_turn(or_end=False))

    def step(self, action: Any) -> tuple[Observed, float, bool, bool, Info]:
        self._engines.require_begun()
        if self._has_ended:
            raise GdgymError("The episode has ended. Call reset() before the next step().")
        values = self._actions.encode(action)
        with self._engines.closing_on_error():
            self._answer(self._engines[0].frame()[0], values)
            block, row = self._await_turn(or_end=True)
        self._has_ended = row < block.ended
        terminated = self._has_ended and bool(block.terminated[row])
        observed, info = self._observe(block, row)
        truncated = self._has_ended and not terminated
        return observed, float(block.rewards[row]), terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """True for each allowed choice, branch after branch, as MaskablePPO takes it."""
        return self._actions.flat_mask(self._mask)

    def render(self) -> None:
        """The window, if there is one, draws itself."""

    def close(self) -> None:
        self._engines.close()

    def _observe(self, block: Block, row: int) -> tuple[Observed, Info]:
        self._mask[:] = 1 if row < block.ended else block.masks[row - block.ended]
        return self._observations.row(block.observations, row), self._actions.info(self._mask)

    def _await_turn(self, or_end: bool) -> tuple[Block, int]:
        """Has the others play until a frame has a row for this agent."""
        for _ in range(MAX_WAIT):
            (block,) = self._engines[0].frame()
            if not (or_end or self._others):
                self._id = int(block.deciding_ids[0])  # It may have been freed and spawned anew.
            ids, first = block.ids.tolist(), 0 if or_end else block.ended
            if self._id in ids[first:]:
                return block, ids.index(self._id, first)
            self._answer(block, None)
        raise GdgymError(
            f"The other agents have had {MAX_WAIT:,} turns, and the first none. If it can be "
            "freed for good, use gdgym.AECEnv."
        )

    def _answer(self, block: Block, own: Floats | None) -> None:
        rows = [
            own if own is not None and id_ == self._id else self._play_other(block, index)
            for index, id_ in enumerate(block.deciding_ids.tolist())
        ]
        self._engines[0].act([self._actions.permit(np.array(rows), block.masks)])

    def _play_other(self, block: Block, index: int) -> Floats:
        self._require_others()
        mask = block.masks[index]
        if callable(self._others):
            observed = self._observations.row(block.observations, block.ended + index)
            return self._actions.encode(self._others(observed, self._actions.flat_mask(mask)))
        return self._actions.encode(self._random_actions.sample(self._actions.sampling_mask(mask)))

    def _require_others(self) -> None:
        if self._others is None:
            raise GdgymError(
                f'"{self.behavior.name}" has several agents, and gdgym.Env is for one. Say what '
                'plays the rest, as in others="random". Or drive them all, with gdgym.VectorEnv, '
                "VecEnv or ParallelEnv, or with AECEnv if they take turns."
            )
