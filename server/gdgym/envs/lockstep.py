"""Turns the ragged frames of several engines into steps with a row for every agent.

An agent that has to settle after its episode misses a decision, while the others play on. Its row
then has an idle step, whose action is ignored and whose reward is 0. docs/python.md shows where
each way of restarting puts that step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import Block, Floats
from gdgym.envs.actions import ActionLayout, is_mixed
from gdgym.envs.engines import Engines
from gdgym.envs.observations import ObservationLayout, Observed
from gdgym.envs.options import GameName, Options, counted
from gdgym.envs.seats import Indices, Seats, out_of_step

MAX_IDLE_STEPS = 100

Flags = NDArray[np.bool_]


class Step(NamedTuple):
    observations: Observed
    rewards: Floats
    terminated: Flags
    truncated: Flags
    idle: Flags
    """The rows whose action was ignored."""


class Lockstep:
    """`send` sets every engine going, and `receive` reads one while the others still step."""

    def __init__(
        self,
        game: GameName,
        engines: int,
        options: Options,
        next_step: bool = False,
        mixed_levels: int | None = None,
    ) -> None:
        """With `next_step`, an episode's first observation comes a step after the last one's end.

        `mixed_levels` is the default of `levels` for a behaviour with both kinds of branch.
        """
        self.engines = Engines(game, options, counted("engines", engines))
        with self.engines.closing_on_error():
            (role,) = self.engines.roles.values()
            self.spec = role.spec
            if not role.together:
                raise out_of_step(f'The agents of "{self.spec.name}" take turns')
            levels = options.get("levels")
            if levels is None and is_mixed(self.spec):
                levels = mixed_levels
            self.actions = ActionLayout(self.spec, levels)
        self.observations = ObservationLayout(self.spec)
        self._each = len(role.ids)
        self.size = self._each * len(self.engines)
        self._next_step = next_step
        self._clear()

    def _clear(self) -> None:
        count = len(self.engines)
        self._seats = [Seats(self.spec.name, self._each) for _ in range(count)]
        self._rows: list[Indices] = [np.zeros(0, np.intp)] * count
        """For each engine, the row of each agent that awaits an action."""
        self._stepping = list(range(count))
        self._latest, self._last = (self.observations.blank(self.size) for _ in range(2))
        self._masks = np.ones((self.size, self.spec.mask_width), np.uint8)
        self._deciding, self._terminated, self._idle = np.zeros((3, self.size), bool)
        self._ended: Flags = np.zeros(self.size, bool)
        """The rows with an end that has yet to be reported."""
        self._restarting: Flags = np.zeros(self.size, bool)
        """With `next_step`, those whose end has just been."""
        self._missed = np.zeros(self.size, np.int32)
        self.returns, self.lengths = np.zeros((2, self.size), np.float32)
        """Of each row's latest episode to have ended."""

    def reset(self, seed: int | None) -> Observed:
        self.engines.reload(seed)
        self._clear()
        self._read()
        if not self._deciding.all():
            with self.engines.closing_on_error():
                raise out_of_step(f'"{self.spec.name}" has fewer agents with this seed')
        return self.observations.pack(self._latest)

    def send(self, actions: Any) -> None:
        self.engines.require_begun()
        values = self.actions.encode(actions, self.size)
        self._idle = self._restarting | ~self._deciding
        values[self._idle] = 0
        self.actions.permit(values, self._masks)
        with self.engines.closing_on_error():
            for index, rows in enumerate(self._rows):
                # If all of them are restarting, the engine can wait until they have been seen.
                if not self._restarting[rows].all():
                    self.engines[index].act([values[rows]])
                    self._stepping.append(index)

    def receive(self) -> Step:
        self.engines.require_begun()
        rewards = self._read()
        columns, terminated = self._latest, self._terminated
        if self._next_step:
            again = self._restarting & ~self._deciding  # The next episode has yet to begin.
            done = (self._ended & ~self._restarting) | again
            rewards[self._restarting] = 0
            terminated = terminated & ~again
            self._ended[:] = False
            self._restarting = done
            if done.any():
                columns = [column.copy() for column in columns]
                for column, last in zip(columns, self._last, strict=True):
                    column[done] = last[done]
        else:
            done = self._ended & self._deciding
            self._ended[done] = False
        observed = self.observations.pack(columns)
        return Step(observed, rewards, done & terminated, done & ~terminated, self._idle)

    def last_observations(self, done: Flags) -> dict[int, Observed]:
        """By row, for each that is done."""
        rows = np.flatnonzero(done)
        last = self.observations.pack([column[rows] for column in self._last])
        if isinstance(last, dict):
            last = [dict(zip(last, own, strict=True)) for own in zip(*last.values(), strict=True)]
        return dict(zip(rows.tolist(), last, strict=True))

    def masks(self) -> Flags:
        return self.actions.flat_mask(self._masks)

    def _read(self) -> Floats:
        """Takes a frame from each engine that is stepping. Returns the rewards."""
        rewards = np.zeros(self.size, np.float32)
        with self.engines.closing_on_error():
            for index in self._stepping:
                (block,) = self.engines[index].frame()
                self._take(index, block, rewards)
            self._stepping = []
            self._missed = (self._missed + 1) * ~self._deciding
            if self._missed.max() > MAX_IDLE_STEPS:
                raise out_of_step(
                    f'An agent of "{self.spec.name}" has been gone for {MAX_IDLE_STEPS} steps'
                )
        return rewards

    def _take(self, index: int, block: Block, rewards: Floats) -> None:
        seats, first, ended = self._seats[index], index * self._each, block.ended
        if ended:
            rows = seats.leave(block.ids[:ended]) + first
            rewards[rows] = block.rewards[:ended]
            self._ended[rows] = True
            self._terminated[rows] = block.terminated
            self.returns[rows], self.lengths[rows] = block.returns, block.lengths
            self._masks[rows] = 1
            for latest, last, column in zip(
                self._latest, self._last, block.observations, strict=True
            ):
                latest[rows] = last[rows] = column[:ended]
        rows = self._rows[index] = seats.take(block.deciding_ids) + first
        rewards[rows] += block.rewards[ended:]
        self._deciding[first : first + self._each] = False
        self._deciding[rows] = True
        self._masks[rows] = block.masks
        for latest, column in zip(self._latest, block.observations, strict=True):
            latest[rows] = column[ended:]
