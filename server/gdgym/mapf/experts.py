"""The planners as teachers, for [imitation] in a config of the `mapf` scene."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import Block
from gdgym.bridge.messages import Message
from gdgym.learn.expert import Advice
from gdgym.learn.settings import ImitationSettings
from gdgym.mapf import scene
from gdgym.mapf.grid import NO_CELL, Distances, Neighbours, distances_to, neighbours_of
from gdgym.mapf.instance import Cells, Instance, Limits, Paths
from gdgym.mapf.planners.odrm import odrm
from gdgym.mapf.planners.pibt import Agents, farthest_first, next_cells, next_order
from gdgym.mapf.shaping import shaped_rewards


class OdrmExpert:
    """PRIMAL's: plans a share of the episodes whole, and plays them. It leaves the others alone."""

    def __init__(self, settings: ImitationSettings, random: np.random.Generator) -> None:
        options = settings.options_over({"inflation": 2.0, "seconds": 5.0})
        self._inflation, self._limits = options["inflation"], Limits(options["seconds"])
        self._share = settings.demonstrations
        self._random = random
        self._plans: dict[int, Paths] = {}

    def advise(
        self, block: Block, messages: Sequence[Message], send: Callable[[Message], None]
    ) -> Advice:
        states, advice = scene.States.of(block), Advice.none(block)
        for number, instance in _new_worlds(messages):
            if self._random.random() < self._share:
                plan = odrm(instance, self._limits, self._inflation)
                if plan is not None and len(plan) > 1:
                    self._plans[number] = plan
                    send(scene.demonstrate(number))
        targets = np.full(len(block.ids), NO_CELL, np.int32)
        for number, rows in _rows_by_world(states):
            if number in self._plans:
                advice.demonstrating[rows] = True
                rest = self._plans.pop(number)[1:]
                if rows.start >= block.ended:
                    targets[rows] = rest[0, states.agents[rows]]
                    self._plans[number] = rest
        return _with_actions(advice, states, targets)


@dataclass
class _World:
    goals: Cells
    neighbours: Neighbours
    distances: Distances
    cells: Cells
    ranks: Agents
    order: Agents

    @classmethod
    def of(cls, instance: Instance) -> "_World":
        neighbours = neighbours_of(instance.walls)
        distances = distances_to(neighbours, instance.goals)
        ranks = farthest_first(distances, instance.starts)
        return cls(instance.goals, neighbours, distances, instance.starts, ranks, ranks)


class PibtExpert:
    """Labels each state that the policy reaches with a step of PIBT, and shapes its rewards."""

    def __init__(self, settings: ImitationSettings, random: np.random.Generator) -> None:
        options = settings.options_over({"progress": 0.0, "blame": 0.0})
        self._progress, self._blame = options["progress"], options["blame"]
        self._share = settings.demonstrations
        self._random = random
        self._worlds: dict[int, _World] = {}
        self._demonstrated: set[int] = set()

    def advise(
        self, block: Block, messages: Sequence[Message], send: Callable[[Message], None]
    ) -> Advice:
        states, advice = scene.States.of(block), Advice.none(block)
        for number, instance in _new_worlds(messages):
            self._worlds[number] = _World.of(instance)
            if self._random.random() < self._share:
                self._demonstrated.add(number)
                send(scene.demonstrate(number))
        targets = np.full(len(block.ids), NO_CELL, np.int32)
        for number, rows in _rows_by_world(states):
            world, agents = self._worlds[number], states.agents[rows]
            cells = world.goals.copy()  # An agent sits a decision out only on its goal.
            cells[agents] = states.cells[rows]
            advice.bonus[rows] = shaped_rewards(
                world.neighbours, world.distances, world.cells, cells, self._progress, self._blame
            )[agents]
            if number in self._demonstrated:
                advice.demonstrating[rows] = True
            if rows.start < block.ended:
                del self._worlds[number]
                self._demonstrated.discard(number)
                continue
            world.cells = cells
            world.order = next_order(world.order, world.ranks, cells, world.goals)
            targets[rows] = next_cells(
                world.neighbours, world.distances, cells, world.order, self._random
            )[agents]
        return _with_actions(advice, states, targets)


def _new_worlds(messages: Sequence[Message]) -> Iterator[tuple[int, Instance]]:
    return (scene.read_world(message) for message in messages if message.topic == "world")


def _rows_by_world(states: scene.States) -> Iterator[tuple[int, slice]]:
    firsts = np.flatnonzero(np.diff(states.worlds, prepend=-1)).tolist()
    numbers = states.worlds[firsts].tolist()
    return zip(numbers, map(slice, firsts, [*firsts[1:], len(states.worlds)]), strict=True)


def _with_actions(advice: Advice, states: scene.States, targets: NDArray[np.int32]) -> Advice:
    known = targets != NO_CELL
    advice.actions[known, 0] = scene.choices(states.cells, targets, states.turns)[known]
    return advice
