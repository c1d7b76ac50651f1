"""Solves a problem by letting the `mapf` scene play it, with a model run by onnxruntime."""

import time
from pathlib import Path
from typing import Self

import numpy as np

from gdgym.engine.bundled import MODELS
from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.engine.launch import Launch
from gdgym.errors import GdgymError
from gdgym.learn.model_file import ModelFile
from gdgym.learn.player import Player
from gdgym.mapf import scene
from gdgym.mapf.instance import Instance, Limits, Paths
from gdgym.mapf.solver_names import GUIDED, PRIMAL, SHIELD

NO_LIMIT = 1 << 30
MARGIN = 5


def shipped_model(solver: str) -> Path:
    return MODELS / scene.EXAMPLE / f"{solver}.onnx"


class PolicySolver:
    """`solver` is one of SCENE_SOLVERS. With no `model` it has the shipped one."""

    def __init__(self, solver: str, model: Path | None = None, godot: Path | None = None) -> None:
        self._solver = solver
        self._model = None
        # The size is that of the random world which a problem replaces.
        params: dict[str, object] = {"max_steps": NO_LIMIT, "size": 4}
        if solver != SHIELD:
            self._model = ModelFile.open(model or shipped_model(solver))
            behavior = self._model.card.behavior
            if behavior.name != solver:
                raise GdgymError(
                    f'{model} is a model of "{behavior.name}", and the solver is "{solver}". '
                    "Name another model or another solver."
                )
        if solver == PRIMAL:
            observed = {entry.name for entry in behavior.observations}
            params |= {"turn": "turned_window" in observed, "remember": "trail" in observed}
            params["blocking"] = False  # It only sets rewards.
        else:
            params |= {"policy": GUIDED, "shield_alone": solver == SHIELD}
        launch: Launch = {"arenas": 1, "params": {k: str(value) for k, value in params.items()}}
        self._engine = Engine(prepare_game(scene.EXAMPLE, godot), launch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.close()

    def solve(self, instance: Instance, limits: Limits, seed: int) -> Paths:
        """Plays until all agents are on their goals, or a limit is reached."""
        height, width = instance.walls.shape
        bytes_per_cell = 1 if self._solver == PRIMAL else 4  # A trail, or a distance map.
        needed = bytes_per_cell * (height + 2 * MARGIN) * (width + 2 * MARGIN) * instance.agents
        if needed > limits.megabytes << 20:
            raise GdgymError(
                f"The agents' own maps need {needed >> 20:,} MB, and the limit is "
                f"{limits.megabytes:,}. Use fewer agents, or raise --megabytes."
            )
        engine = self._engine
        player = Player(self._model, np.random.default_rng(seed)) if self._model else None
        engine.reset({"seed": seed})
        engine.send(scene.play(instance))
        self._step(None)
        deadline = time.monotonic() + limits.seconds
        paths = [instance.starts]
        while len(paths) <= limits.steps and time.monotonic() < deadline:
            if np.array_equal(paths[-1], instance.goals):
                break
            self._step(player)
            paths.append(scene.read_cells(engine.messages()))
        return np.stack(paths)

    def _step(self, player: Player | None) -> None:
        (block,) = self._engine.frame()
        still = np.zeros((block.deciding, block.spec.action_width), np.float32)
        self._engine.act([player.decide(block) if player else still])
