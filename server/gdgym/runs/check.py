"""Plays a scene at random for a moment, and says what would spoil training."""

import difflib
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from gdgym.bridge.frames import Block, Floats
from gdgym.engine.engine import Engine
from gdgym.engine.game import Game
from gdgym.engine.solo import run_for_tally
from gdgym.errors import SceneError
from gdgym.learn.noise import draw_noise
from gdgym.runs.config import SceneConfig
from gdgym.spec import BehaviorSpec

FRAMES = 1000
MAX_ARENAS = 8
MAX_BYTES = 256 << 20
HUGE = 1e6
MAX_AGENTS_COMPARED = 64
SHARED_HOOKS = ("_begin_episode", "_step_reward", "_heuristic")
AGENT_HOOKS = ("_act", "_observe", "_mask_actions", "_add_training_labels")
GROUP_HOOKS = ("_act_group", "_observe_group", "_mask_group", "_label_group", "_choose_members")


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
    warnings = [
        f'"{spec.name}": {text}'
        for spec, blocks in seen.items()
        for text in [*_script_warnings(tally.methods.get(spec.name, [])), *_warnings(spec, blocks)]
    ]
    try:
        run_for_tally(game, {**launch, "steps": tally.steps // 10 + 1}, config.timeout)
    except SceneError as error:
        warnings.append(f"when the game plays by itself: {error}")
    return Findings(
        behaviors=list(seen),
        warnings=warnings,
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


def _script_warnings(methods: list[str]) -> Iterator[str]:
    # A group with no _observe_group() has been refused by now.
    own, foreign = (GROUP_HOOKS, AGENT_HOOKS) if "_observe_group" in methods else (AGENT_HOOKS, ())
    hooks, act = own + SHARED_HOOKS, own[0]
    for hook, instead in zip(foreign, own, strict=False):
        if hook in methods:
            yield f"its script has {hook}(), which a group never calls. Use {instead}()."
    others = [name for name in methods if name not in hooks + foreign]
    for hook in hooks:
        if hook in methods:
            continue
        if near := difflib.get_close_matches(hook, others, 1, 0.85 if hook != act else 0.7):
            yield f"its script has {near[0]}(), which is never called. Did you mean {hook}()?"
        elif hook == act:
            yield f"its script has no {act}(), so its actions do nothing."


def _differs_by_agent(ids: np.ndarray, values: np.ndarray) -> bool:
    """Whether some value moves, but for each agent within a small range of its own."""
    agents = np.unique(ids)
    agents = agents[:: -(-len(agents) // MAX_AGENTS_COMPARED)]
    widest = np.max([np.ptp(values[ids == agent], axis=0) for agent in agents], axis=0)
    return bool(((widest > 0) & (np.ptp(values, axis=0) > 4.0 * widest)).any())


def _warnings(spec: BehaviorSpec, blocks: list[Block]) -> Iterator[str]:
    for index, observation in enumerate(spec.observations):
        values = np.concatenate([block.observations[index] for block in blocks])
        if (values == values[0]).all():
            yield f'the observation "{observation.name}" never changed. Is its sensor set up?'
        if _differs_by_agent(np.concatenate([block.ids for block in blocks]), values):
            yield (
                f'each agent sees its own range of "{observation.name}". If that is a global '
                "position, observe it relative to the arena."
            )
        if (largest := float(np.abs(values).max())) > HUGE:
            yield f'the observation "{observation.name}" reached {largest:.3g}. Scale it down.'
    if not any(block.rewards.any() for block in blocks):
        yield "random play earned no reward, so there is little to learn from. Reward progress too."
    if not any(block.ended for block in blocks):
        yield f"no episode ended in {len(blocks):,} decisions. Set max_episode_ticks."
