"""Answers one behaviour's blocks with an exported model."""

import numpy as np

from gdgym.bridge.frames import Block, Floats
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
