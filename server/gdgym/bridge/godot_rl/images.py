"""Puts a game's pixels into [channels, height, width], whichever way it declares and sends them."""

import numpy as np
from numpy.typing import NDArray

MAX_CHANNELS = 4
"""Of a Godot image."""
PLANAR_ROUGHNESS = 0.75

Pixels = NDArray[np.uint8]


def channels_first(declared: tuple[int, ...]) -> tuple[int, ...]:
    if len(declared) == 2:
        return (1, *declared)
    if len(declared) == 3 and declared[2] <= MAX_CHANNELS < declared[0]:
        return (declared[2], *declared[:2])
    return declared


class ImageLayout:
    """godot-rl's camera sensors declare channels first, but send Godot's bytes: pixel by pixel.

    So that is assumed, unless the first picture with anything in it shows otherwise.
    """

    def __init__(self, declared: tuple[int, ...]) -> None:
        self._shape = channels_first(declared)
        self._is_planar: bool | None = None
        if len(declared) != 3 or not 1 < self._shape[0] <= MAX_CHANNELS:
            self._is_planar = True
        elif declared != self._shape:
            self._is_planar = False

    def arrange(self, rows: Pixels) -> Pixels:
        """Takes and returns [agents, bytes]."""
        channels, area = self._shape[0], int(np.prod(self._shape[1:]))
        if len(self._shape) == 3 and channels == 3 and rows.shape[1] == 4 * area:
            # Some renderers add an alpha channel that the sensor does not declare.
            return _planes(rows, 4)[:, : channels * area].copy()
        if rows.shape[1] != channels * area:
            return rows
        if self._is_planar is None:
            self._is_planar = _looks_planar(rows, channels)
        return rows if self._is_planar else _planes(rows, channels)


def _planes(rows: Pixels, channels: int) -> Pixels:
    return rows.reshape(len(rows), -1, channels).transpose(0, 2, 1).reshape(len(rows), -1)


def _looks_planar(rows: Pixels, channels: int) -> bool | None:
    """In a plane, each byte is more like the next than like the one `channels` further on.

    Among whole pixels it is not: in colour the channels differ, and in grey one step in each pixel
    makes all the change. Blank pictures give None.
    """
    values = rows.astype(np.int16)
    far = np.abs(values[:, channels:] - values[:, :-channels])
    if not far.any():
        return None
    near = np.abs(np.diff(values))
    roughest = max(near[:, phase::channels].mean() for phase in range(channels))
    return bool(roughest < PLANAR_ROUGHNESS * far.mean())
