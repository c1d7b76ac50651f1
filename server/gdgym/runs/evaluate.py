"""Scores a policy, run either by onnxruntime or by the game itself."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from gdgym.bridge.tally import Tally
from gdgym.engine.engine import Engine
from gdgym.engine.game import Game
from gdgym.engine.launch import Launch
from gdgym.engine.solo import run_for_tally
from gdgym.errors import GdgymError
from gdgym.learn.player import Cast
from gdgym.runs.config import SceneConfig
from gdgym.runs.seeds import derive_seed

# Few enough arenas that each plays whole episodes, and not only their easy beginnings.
STEPS_PER_ARENA = 5000
MAX_ARENAS = 16


class EvalConfig(SceneConfig):
    steps: int = Field(default=20_000, ge=1)
    in_engine: bool = False


class Score(BaseModel):
    steps: int
    episodes: int
    mean_return: float | None
    """Over the episodes that ended. None if there were none."""
    stats: dict[str, int | float]
    by_heuristic: list[str]
    """The behaviours that had no model."""


def evaluate(game: Game, model_paths: list[Path], config: EvalConfig) -> Score:
    """Behaviours that have no model given play as the scene has them."""
    if game.godot_rl and (config.in_engine or not model_paths):
        raise GdgymError(
            "The game uses godot-rl's addon, which cannot score a model by itself. Give a --model "
            "for each policy, and leave --in-engine out."
        )
    launch = config.launch()
    launch["seed"] = derive_seed(config.seed, "evaluation")
    if config.arenas is None:
        launch["max_arenas"] = min(max(config.steps // STEPS_PER_ARENA, 1), MAX_ARENAS)
    if config.in_engine or not model_paths:
        launch["steps"] = config.steps
        launch["models"] = [str(path.absolute()) for path in model_paths]
        tally = run_for_tally(game, launch, config.timeout)
    else:
        tally = _serve(game, model_paths, launch, config)
    return Score(
        steps=tally.steps,
        episodes=tally.episodes,
        mean_return=tally.return_sum / tally.episodes if tally.episodes else None,
        by_heuristic=tally.by_heuristic,
        stats={name: int(n) if n.is_integer() else n for name, n in tally.stats.items()},
    )


def _serve(game: Game, model_paths: list[Path], launch: Launch, config: EvalConfig) -> Tally:
    cast = Cast(model_paths, np.random.default_rng(derive_seed(config.seed, "evaluation noise")))
    launch["served"] = cast.periods
    with Engine(game, launch, timeout=config.timeout) as engine:
        while (tally := engine.tally()).steps < config.steps:
            engine.act(cast.decide(engine.frame()))
        return tally
