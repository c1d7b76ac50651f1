"""Plays the mapf scene a step at a time."""

import numpy as np

from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.mapf import scene

MOVES = ".NESW"


class Driver:
    """One engine, started afresh for each problem. Parameters given here hold for all."""

    def __init__(self, godot, **params):
        self._params = params
        self.engine = Engine(prepare_game(scene.EXAMPLE, godot), self._settings(1, {"size": 2}))

    def begin(self, instance=None, seed=1, **params):
        """Without an instance, the scene makes its own."""
        self.engine.reset(self._settings(seed, params))
        if instance:
            self.play(instance)
        return self

    def play(self, instance):
        self.engine.send(scene.play(instance))
        return self.step()

    def step(self, moves=None):
        """Takes a letter of MOVES or a number for each deciding agent. By default all stay."""
        if isinstance(moves, str):
            moves = [MOVES.index(move) for move in moves]
        actions = np.zeros((self.block.deciding, self.block.spec.action_width), np.float32)
        actions[:, 0] = 0 if moves is None else moves
        self.engine.act([actions])
        return self

    def walk(self, *steps):
        for moves in steps:
            self.step(moves)
        return self

    @property
    def block(self):
        return self.engine.frame()[0]

    @property
    def world(self):
        """The problem of the episode that has just begun."""
        return scene.read_world(self.engine.messages()[-1])[1]

    @property
    def cells(self):
        """After the latest step, even if that ended the episode."""
        return scene.States.of(self.block).cells[: self.block.ended or None].tolist()

    @property
    def rewards(self):
        return [round(r, 4) for r in self.block.rewards[: self.block.ended or None].tolist()]

    def seen(self, name, agent=0):
        for entry, rows in zip(
            self.block.spec.observations, self.block.deciding_observations, strict=True
        ):
            if entry.name == name:
                return rows[agent].reshape(entry.shape)
        raise KeyError(name)

    def _settings(self, seed, params):
        texts = {name: str(value) for name, value in (self._params | params).items()}
        return {"seed": seed, "arenas": 1, "params": texts}
