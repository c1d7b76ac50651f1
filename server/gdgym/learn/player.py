"""Answers frames with exported models."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gdgym.bridge.frames import Block, Floats, Frame
from gdgym.errors import GdgymError
from gdgym.learn.memory import MemoryTable
from gdgym.learn.model_file import ModelFile
from gdgym.learn.noise import draw_noise


class Player:
    def __init__(self, model: ModelFile, random: np.random.Generator) -> None:
        self._model = model
        self._memory = MemoryTable(model.memory_size)
        self._random = random if model.card.sample else None

    def decide(self, block: Block) -> Floats:
        trained = self._model.card.behavior
        if not block.spec.fits(trained):
            raise GdgymError(
                f'"{block.spec.name}" {block.spec}, but the model {trained}. '
                "Train it again, or undo the change to the agent."
            )
        actions, states = self._model.decide(
            block.deciding_observations,
            block.masks,
            self._memory.recall(block)[block.ended :],
            draw_noise(block.spec, block.deciding, self._random),
        )
        self._memory.store(block, states)
        return actions


class Cast:
    """A player for each of these models."""

    def __init__(self, model_paths: Sequence[Path], random: np.random.Generator) -> None:
        models = {model.card.behavior.name: model for model in map(ModelFile.open, model_paths)}
        self.periods = {name: model.card.behavior.period for name, model in models.items()}
        self._players = {name: Player(model, random) for name, model in models.items()}

    def decide(self, frame: Frame) -> list[Floats]:
        for block in frame:
            if block.spec.name not in self._players:  # Our addon would have played it by itself.
                raise GdgymError(
                    f'The game has the policy "{block.spec.name}", and the models are for: '
                    f"{', '.join(self._players)}. Give a --model for each policy."
                )
        return [self._players[block.spec.name].decide(block) for block in frame]
