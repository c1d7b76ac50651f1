"""Plays a scene at random for a moment, and says what would spoil training."""

import difflib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np
from pydantic import BaseModel

from gdgym.bridge.frames import Block, Floats
from gdgym.bridge.tally import Tally
from gdgym.engine.engine import Engine
from gdgym.engine.game import Game
from gdgym.engine.solo import run_for_tally
from gdgym.errors import SceneError
from gdgym.runs.config import SceneConfig
from gdgym.runs.replay import Turn, first_difference, play_at_random, random_actions
from gdgym.spec import BehaviorSpec

MAX_ARENAS = 8
MAX_VALUES_TRIED = 6
REPEATED_FRAMES = 300
HUGE = 1e6
MAX_AGENTS_COMPARED = 64
ARENAS_TIP = (
    "Many agents train many times faster than a few. Make a scene with an RLArenas node, set its "
    "Arena to this scene, and train that one."
)
GODOT_RL_SECONDS = 10.0
"""Of random play. Those games cannot be made smaller, and their cameras are slow."""
NO_DONE_TIP = (
    "No agent set done in this short play, so training may show no return. The counter "
    '"reward" shows its progress too.'
)
UNCHECKED_TIP = "The game does not repeat under one seed, so its actions were not checked."
NOT_REPEATED = (
    "two runs with one seed and the same actions differed in {} at decision {:,}, so training "
    "cannot be repeated, nor actions checked for an effect. Use randf() and randi(), not "
    "randomize(), the clock or an unseeded RandomNumberGenerator."
)
SHARED_HOOKS = ("_begin_episode", "_step_reward", "_heuristic")
AGENT_HOOKS = ("_act", "_observe", "_mask_actions", "_add_training_labels")
GROUP_HOOKS = ("_act_group", "_observe_group", "_mask_group", "_label_group", "_choose_members")


class Findings(BaseModel):
    behaviors: list[BehaviorSpec]
    agents: dict[str, int]
    params: dict[str, bool | int | float | str]
    stats: dict[str, float]
    steps: int
    godot_rl: bool
    warnings: list[str]
    tips: list[str]


def check(game: Game, config: SceneConfig) -> Findings:
    """A mistake that would stop training is raised, just as training would raise it."""
    launch = config.launch()
    if config.arenas is None:
        launch["max_arenas"] = MAX_ARENAS
    random = np.random.default_rng(config.seed)
    start = partial(Engine, game, launch, timeout=config.timeout)
    with start() as engine:
        turns = play_at_random(engine, random, GODOT_RL_SECONDS if game.godot_rl else math.inf)
        tally, script_error = engine.tally(), engine.script_error
    seen: dict[BehaviorSpec, list[Block]] = defaultdict(list)
    for block in chain.from_iterable(turn.frame for turn in turns):
        seen[block.spec].append(block)
    warnings = [
        f'"{spec.name}": {text}'
        for spec, blocks in seen.items()
        for text in _behavior_warnings(spec, blocks, tally)
    ]
    # Each replay has a new engine, as a reset would keep what autoloads and statics hold.
    with start() as engine:
        difference = first_difference(engine, turns[:REPEATED_FRAMES])
    if not difference:
        warnings += _action_warnings(start, turns, seen, random)
    elif not game.godot_rl:  # Its addon seeds only once the scene has been set up.
        warnings.append(NOT_REPEATED.format(difference[1], difference[0] + 1))
    if game.godot_rl:
        warnings += [f"a script has an error: {script_error}"] if script_error else []
        tips = [] if tally.episodes else [NO_DONE_TIP]
        tips += [UNCHECKED_TIP] if difference else []
    else:
        tips = [ARENAS_TIP] if sum(tally.agents.values()) < MAX_ARENAS and not config.arenas else []
        try:
            run_for_tally(game, {**launch, "steps": tally.steps // 10 + 1}, config.timeout)
        except SceneError as error:
            warnings.append(f"when the game plays by itself: {error}")
    return Findings(
        behaviors=list(seen),
        warnings=warnings,
        tips=tips,
        **tally.model_dump(include={"agents", "params", "stats", "steps", "godot_rl"}),
    )


def _behavior_warnings(spec: BehaviorSpec, blocks: list[Block], tally: Tally) -> Iterator[str]:
    if not tally.godot_rl:
        yield from _script_warnings(tally.methods.get(spec.name, []))
    yield from _warnings(spec, blocks)
    if not tally.godot_rl and not any(block.ended for block in blocks):
        yield f"no episode ended in {len(blocks):,} decisions. Set max_episode_ticks."


def _action_warnings(
    start: Callable[[], Engine],
    turns: list[Turn],
    specs: Iterable[BehaviorSpec],
    random: np.random.Generator,
) -> Iterator[str]:
    for spec in specs:
        for name, columns in _action_parts(spec):
            with start() as engine:
                found = first_difference(engine, turns, partial(_redraw, spec, columns, random))
            if not found:
                yield (
                    f'"{spec.name}": {name} had no effect on what any agent observed or earned in '
                    f"{len(turns):,} decisions. Does the script use it, and can the agent see what "
                    "it does?"
                )


def _action_parts(spec: BehaviorSpec) -> list[tuple[str, slice]]:
    """Each value by itself where there are few, since forgetting one axis is a common slip."""
    parts = []
    for branch, place in zip(spec.actions, spec.places, strict=True):
        name = f'the action "{branch.name}"'
        if branch.width > 1 and spec.action_width <= MAX_VALUES_TRIED:
            columns = enumerate(range(place.action.start, place.action.stop), 1)
            parts += [(f"value {number} of {name}", slice(at, at + 1)) for number, at in columns]
        else:
            parts.append((name, place.action))
    return parts


def _redraw(
    spec: BehaviorSpec, columns: slice, random: np.random.Generator, block: Block, actions: Floats
) -> Floats:
    if block.spec.name == spec.name:
        actions = actions.copy()
        actions[:, columns] = random_actions(block, random)[:, columns]
    return actions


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
