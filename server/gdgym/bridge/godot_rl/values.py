"""Turns the values that a game sends into arrays, and says whose are unusable."""

import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gdgym.bridge.frames import Floats
from gdgym.bridge.godot_rl.images import ImageLayout
from gdgym.bridge.godot_rl.spaces import ObservationSpace

Convert = Callable[[Sequence[Any]], np.ndarray]
"""From a value for each agent to [agents, size]. Raises one of `_MISFITS`."""
_MISFITS = (ValueError, TypeError, OverflowError)


class BadValueError(Exception):
    """The message follows the agent's name."""

    def __init__(self, agent: int, message: str) -> None:
        super().__init__(message)
        self.agent = agent


class ObservationReader:
    """Reads one key from what each agent's `get_obs()` gave."""

    def __init__(self, key: str, space: ObservationSpace) -> None:
        self._observation = observation = space.observation(key)
        self._convert: Convert = self._numbers
        if space.space == "discrete":
            self._convert = self._one_hot
        elif observation.dtype == "uint8":
            self._layout = ImageLayout(tuple(np.atleast_1d(space.size).tolist()))
            self._convert = self._pixels

    def read(self, sent: Sequence[Any], agents: Sequence[int]) -> np.ndarray:
        key = self._observation.name
        try:
            return self._convert([sent[agent][key] for agent in agents])
        except (KeyError, *_MISFITS):
            pass
        # Again one by one, to find whose it is, or because they differ only in their nesting.
        return np.concatenate([self._read_one(sent[agent], agent) for agent in agents])

    def _read_one(self, sent: Any, agent: int) -> np.ndarray:
        key = self._observation.name
        if not isinstance(sent, dict) or sent.get(key) is None:
            raise BadValueError(
                agent,
                f'sent no observation "{key}". Its get_obs() has failed, or left that key out.',
            )
        try:
            return self._convert([sent[key]])
        except _MISFITS as error:
            message = f'sent an unusable observation "{key}": {error}. Look at its get_obs().'
            raise BadValueError(agent, message) from None

    def _numbers(self, values: Sequence[Any]) -> Floats:
        return self._sized(_finite(values))

    def _one_hot(self, values: Sequence[Any]) -> np.ndarray:
        size, chosen = self._observation.size, _finite(values)
        if chosen.shape[1] != 1 or not (rows := chosen == np.arange(size)).any(axis=1).all():
            raise ValueError(f"{reprlib.repr(values[0])} is not one of 0 to {size - 1}")
        return np.asarray(rows, np.uint8)

    def _pixels(self, values: Sequence[Any]) -> np.ndarray:
        try:
            rows = np.stack([np.frombuffer(bytes.fromhex(text), np.uint8) for text in values])
        except _MISFITS:
            raise ValueError('a key with "2d" in it must hold bytes, as hex text') from None
        return self._sized(self._layout.arrange(rows))

    def _sized(self, rows: np.ndarray) -> np.ndarray:
        if rows.shape[1] != (size := self._observation.size):
            raise ValueError(f"it has {rows.shape[1]:,} values, and {size:,} were declared")
        return rows


def read_rewards(sent: Sequence[Any]) -> Floats:
    try:
        return _finite(sent).reshape(len(sent))
    except _MISFITS:
        agent = next(index for index, value in enumerate(sent) if not _is_number(value))
    shown = "NaN or null" if sent[agent] is None else reprlib.repr(sent[agent])
    raise BadValueError(agent, f"sent {shown} as its reward. Look at its get_reward().")


def _is_number(value: Any) -> bool:
    try:
        return isinstance(value, int | float) and bool(_finite([value]).size)
    except _MISFITS:
        return False


def _finite(values: Sequence[Any]) -> Floats:
    """Godot sends NaN as null, which numpy turns back."""
    try:
        rows = np.array(values, np.float32).reshape(len(values), -1)
    except _MISFITS:
        raise ValueError(f"{reprlib.repr(values[0])} is not a list of numbers") from None
    if not np.isfinite(rows).all():
        raise ValueError(f"value {np.isfinite(rows[0]).argmin()} is NaN, null or infinite")
    return rows
