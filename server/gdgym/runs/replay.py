"""Plays a scene at random, and plays that again to see what makes a difference."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gdgym.bridge.frames import Block, Floats, Frame
from gdgym.engine.engine import Engine
from gdgym.learn.noise import draw_noise

MAX_FRAMES = 1000
MAX_BYTES = 256 << 20


class Turn(NamedTuple):
    frame: Frame
    actions: list[Floats]


def random_actions(block: Block, random: np.random.Generator) -> Floats:
    """Uniform over each continuous range, and over each branch's allowed choices."""
    noise = draw_noise(block.spec, block.deciding, random)
    parts = []
    for place in block.spec.places:
        own = noise[:, place.output]
        if place.is_discrete:
            parts.append(np.where(block.masks[:, place.own], own, -np.inf).argmax(1)[:, None])
        else:
            parts.append(random.uniform(-1, 1, own.shape))
    return np.hstack(parts).astype(np.float32)


def play_at_random(
    engine: Engine, random: np.random.Generator, seconds: float = math.inf
) -> list[Turn]:
    turns: list[Turn] = []
    held_bytes = 0
    engine.frame()
    deadline = time.monotonic() + seconds
    while len(turns) < MAX_FRAMES and held_bytes <= MAX_BYTES and time.monotonic() < deadline:
        frame = engine.frame()
        turns.append(Turn(frame, [random_actions(block, random) for block in frame]))
        engine.act(turns[-1].actions)
        held_bytes += sum(column.nbytes for block in frame for column in block.observations)
    return turns


def first_difference(
    engine: Engine,
    turns: Sequence[Turn],
    alter: Callable[[Block, Floats], Floats] = lambda _, actions: actions,
) -> tuple[int, str] | None:
    """Replays `turns` in a fresh engine. Returns the first that went otherwise, and in what."""
    for number, turn in enumerate(turns):
        if what := _difference(turn.frame, engine.frame()):
            return number, what
        engine.act([*map(alter, turn.frame, turn.actions)])
    return None


def _difference(before: Frame, now: Frame) -> str:
    def cast(frame: Frame) -> list[tuple[str, int, bytes]]:
        return [(block.spec.name, block.ended, block.ids.tobytes()) for block in frame]

    if cast(before) != cast(now):
        return "which agents decided or ended"
    for old, new in zip(before, now, strict=True):
        for index, observation in enumerate(old.spec.observations):
            if not np.array_equal(old.observations[index], new.observations[index]):
                return f'the observation "{observation.name}"'
        if not np.array_equal(old.rewards, new.rewards):
            return "a reward"
        if not np.array_equal(old.masks, new.masks):
            return "a mask"
    return ""
