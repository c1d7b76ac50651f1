"""Solves a problem by letting the `mapf` scene play it, with a model run by onnxruntime."""

import time
from pathlib import Path
from typing import Self

import numpy as np

from gdgym.bridge.frames import Block
from gdgym.engine.bundled import MODELS
from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.errors import GdgymError
from gdgym.learn.model_file import ModelFile
from gdgym.learn.player import Player
from gdgym.mapf import scene
from gdgym.mapf.instance import Instance, Limits, Paths

SHIPPED_MODEL = MODELS / scene.EXAMPLE / "primal.onnx"
NO_LIMIT = 1 << 30


class PolicySolver:
    def __init__(self, model: Path | None = None, godot: Path | None = None) -> None:
        self._model = ModelFile.open(model or SHIPPED_MODEL)
        observed = {entry.name for entry in self._model.card.behavior.observations}
        params = {
            "turn": "turned_window" in observed,
            "remember": "trail" in observed,
            "blocking": False,  # It only sets rewards.
            "max_steps": NO_LIMIT,
            "size": 4,  # Of the random world that a problem replaces.
        }
        texts = {name: str(value) for name, value in params.items()}
        self._engine = Engine(
            prepare_game(scene.EXAMPLE, godot), {"arenas": 1, "params": {**texts}}
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.close()

    def solve(self, instance: Instance, limits: Limits, seed: int) -> Paths:
        """Plays until all agents are on their goals, or a limit is reached."""
        needed = (instance.walls.shape[0] + 10) * (instance.width + 10) * instance.agents
        if needed > limits.megabytes << 20:
            raise GdgymError(
                f"The agents' trails need {needed >> 20:,} MB, and the limit is "
                f"{limits.megabytes:,}. Use fewer agents, or raise --megabytes."
            )
        engine, player = self._engine, Player(self._model, np.random.default_rng(seed))
        engine.reset({"seed": seed})
        engine.send(scene.play(instance))
        engine.act([np.zeros((self._block().deciding, 1), np.float32)])
        deadline = time.monotonic() + limits.seconds
        block = self._block()
        paths = [scene.States.of(block).cells[block.ended :]]
        while len(paths) <= limits.steps and time.monotonic() < deadline:
            if np.array_equal(paths[-1], instance.goals):
                break
            engine.act([player.decide(block)])
            block = self._block()
            paths.append(scene.States.of(block).cells[: instance.agents])
        return np.stack(paths)

    def _block(self) -> Block:
        return self._engine.frame()[0]
