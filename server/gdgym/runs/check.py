"""Plays a scene at random for a moment, and says what would spoil training."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from gdgym.bridge.frames import Block, Floats
from gdgym.engine.engine import Engine
from gdgym.engine.game import Game
from gdgym.learn.noise import draw_noise
from gdgym.runs.config import SceneConfig
from gdgym.spec import BehaviorSpec

FRAMES = 1000
MAX_ARENAS = 8
MAX_BYTES = 256 << 20
HUGE = 1e6


class Findings(BaseModel):
    behaviors: list[BehaviorSpec]
    agents: dict[str, int]
    params: dict[str, bool | int | float | str]
    stats: dict[str, float]
    steps: int
    warnings: list[str]


def check(game: Game, config: SceneConfig) -> Findings:
    """A mistake that would stop training is raised, just as training would raise it."""
    launch = config.launch()
    if config.arenas is None:
        launch["max_arenas"] = MAX_ARENAS
    random = np.random.default_rng(config.seed)
    seen: dict[BehaviorSpec, list[Block]] = defaultdict(list)
    held_bytes = 0
    with Engine(game, launch, timeout=config.timeout) as engine:
        for _ in range(FRAMES):
            frame = engine.frame()
            engine.act([random_actions(block, random) for block in frame])
            for block in frame:
                seen[block.spec].append(block)
                held_bytes += sum(column.nbytes for column in block.observations)
            if held_bytes > MAX_BYTES:
                break
        tally = engine.tally()
    return Findings(
        behaviors=list(seen),
        warnings=[
            f'"{spec.name}": {text}' for spec in seen for text in _warnings(spec, seen[spec])
        ],
        **tally.model_dump(include={"agents", "params", "stats", "steps"}),
    )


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


def _warnings(spec: BehaviorSpec, blocks: list[Block]) -> Iterator[str]:
    for index, observation in enumerate(spec.observations):
        values = np.concatenate([block.observations[index] for block in blocks])
        if (values == values[0]).all():
            yield f'the observation "{observation.name}" never changed. Is its sensor set up?'
        if (largest := float(np.abs(values).max())) > HUGE:
            yield f'the observation "{observation.name}" reached {largest:.3g}. Scale it down.'
    if not any(block.rewards.any() for block in blocks):
        yield "random play earned no reward, so there is little to learn from. Reward progress too."
    if not any(block.ended for block in blocks):
        yield f"no episode ended in {len(blocks):,} decisions. Set max_episode_ticks."
