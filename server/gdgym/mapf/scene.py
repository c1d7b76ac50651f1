"""How the `mapf` scene and the server speak of a problem, its agents and their moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import Block
from gdgym.bridge.messages import Message
from gdgym.errors import GdgymError
from gdgym.mapf.instance import Cells, Instance

EXAMPLE = "mapf"
WALL = 255


class States(NamedTuple):
    """The scene's `state` label, for each row of a block."""

    worlds: NDArray[np.int32]
    """A number for each episode."""
    agents: NDArray[np.int32]
    cells: Cells
    turns: NDArray[np.int32]
    """Which side of the map is up in the agent's view: 0 north, 1 east, 2 south, 3 west."""

    @classmethod
    def of(cls, block: Block) -> "States":
        if "state" not in block.labels:
            raise GdgymError(
                f'"{block.spec.name}" is not the agent of the {EXAMPLE} scene, which alone has '
                'this expert. Set expert = "label" under [imitation].'
            )
        return cls(*np.ascontiguousarray(block.labels["state"].T, np.int32))


def read_world(message: Message) -> tuple[int, Instance]:
    """The number and the problem of an episode that begins."""
    number, width, height, agents = np.frombuffer(message.content, "<i4", 4).tolist()
    starts, goals = np.frombuffer(message.content, "<i4", 2 * agents, 16).reshape(2, -1).copy()
    walls = np.frombuffer(message.content, np.uint8, offset=16 + 8 * agents)
    return number, Instance(walls.reshape(height, width) == WALL, starts, goals)


def read_cells(messages: Sequence[Message]) -> Cells:
    """Where everyone stands after a step of a problem that was given with `play`."""
    (content,) = (message.content for message in messages if message.topic == "cells")
    return np.frombuffer(content, "<i4")


def demonstrate(world: int) -> Message:
    """Has that episode move all agents at once, as a plan assumes."""
    return Message("demonstrate", world.to_bytes(4, "little"))


def play(instance: Instance) -> Message:
    """Ends the episode, and has those that follow be of this problem."""
    height, width = instance.walls.shape
    numbers = np.concatenate([[width, height, instance.agents], instance.starts, instance.goals])
    walls = instance.walls.astype(np.uint8) * WALL
    return Message("play", numbers.astype("<i4").tobytes() + walls.tobytes())


def choices(cells: Cells, targets: Cells, turns: NDArray[np.int32]) -> NDArray[np.int32]:
    """The action that takes each agent from its cell to its target, as its view is turned."""
    change = targets - cells
    side = np.where(np.abs(change) == 1, 2 - change, 1 + np.sign(change))
    return np.where(change == 0, 0, (side - turns) % 4 + 1).astype(np.int32)
