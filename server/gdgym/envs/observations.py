"""A behaviour's observations, as a Gymnasium space."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from gdgym.spec import BehaviorSpec, Observation

Observed = Any
"""An array, or a dict of arrays by name."""


class ObservationLayout:
    """One flat Box without images, the image's own Box if it is alone, and otherwise a Dict."""

    def __init__(self, spec: BehaviorSpec) -> None:
        self._entries = spec.observations
        self._has_image = any(entry.is_image for entry in self._entries)
        self.space: spaces.Space[Any]
        if not self._has_image:
            self.space = _numbers(sum(entry.size for entry in self._entries))
        elif len(self._entries) == 1:
            self.space = _box(self._entries[0])
        else:
            self.space = spaces.Dict({entry.name: _box(entry) for entry in self._entries})

    def pack(self, columns: Sequence[np.ndarray]) -> Observed:
        """Takes [rows, size] or [size] for each observation, and shares no memory with them."""
        if not self._has_image:
            return np.concatenate(columns, axis=-1, dtype=np.float32)
        parts = {
            entry.name: column.reshape(*column.shape[:-1], *entry.shape).copy()
            if entry.is_image
            else column.astype(np.float32)
            for entry, column in zip(self._entries, columns, strict=True)
        }
        return parts if len(parts) > 1 else parts[self._entries[0].name]

    def row(self, columns: Sequence[np.ndarray], index: int) -> Observed:
        return self.pack([column[index] for column in columns])

    def blank(self, rows: int) -> list[np.ndarray]:
        return [np.zeros((rows, entry.size), entry.dtype) for entry in self._entries]


def _box(entry: Observation) -> spaces.Box:
    return spaces.Box(0, 255, entry.shape, np.uint8) if entry.is_image else _numbers(entry.size)


def _numbers(size: int) -> spaces.Box:
    return spaces.Box(-np.inf, np.inf, (size,), np.float32)
