"""The hook for whatever knows better than the policy: a planner, a script or a solver."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gdgym.bridge.frames import Block, Floats
from gdgym.bridge.messages import Message
from gdgym.errors import GdgymError
from gdgym.learn.settings import ImitationSettings

LABEL = "expert"


class Advice(NamedTuple):
    """Each part has a row for each of a block's, ended or deciding."""

    actions: Floats
    """What the policy should learn to do. A row of NaN is no advice."""
    demonstrating: NDArray[np.bool_]
    """Where the advice is played in place of the policy's action. Such steps are only imitated."""
    bonus: Floats
    """Added to the reward that the learner sees. Reported returns stay the scene's own."""

    @classmethod
    def none(cls, block: Block) -> "Advice":
        rows = len(block.ids)
        actions = np.full((rows, block.spec.action_width), np.nan, np.float32)
        return cls(actions, np.zeros(rows, bool), np.zeros(rows, np.float32))


class Expert(Protocol):
    """Serves one behaviour in one engine, from the start of its scene, and sees each block once."""

    def advise(
        self, block: Block, messages: Sequence[Message], send: Callable[[Message], None]
    ) -> Advice:
        """`messages` came from the scene since the last call. Those sent precede the actions."""


ExpertFactory = Callable[[ImitationSettings, np.random.Generator], Expert]
Experts = Mapping[str, ExpertFactory]


class LabelExpert:
    """The scene itself, through a label that holds the action to take."""

    def __init__(self, settings: ImitationSettings, random: np.random.Generator) -> None:
        self._share = settings.demonstrations
        self._random = random
        self._demonstrators: set[int] = set()
        self._started: set[int] = set()

    def advise(
        self, block: Block, messages: Sequence[Message], send: Callable[[Message], None]
    ) -> Advice:
        advice = Advice.none(block)
        label = block.labels.get(LABEL)
        if label is None or label.shape != advice.actions.shape:
            raise GdgymError(
                f'"{block.spec.name}" has no label "{LABEL}" of {block.spec.action_width} values. '
                "Add it in _add_labels(), holding the action to imitate."
            )
        advice.actions[:] = label
        ended = block.ids[: block.ended].tolist()
        advice.demonstrating[: block.ended] = np.isin(ended, [*self._demonstrators])
        self._demonstrators.difference_update(ended)
        self._started.difference_update(ended)
        starting = np.setdiff1d(block.deciding_ids, [*self._started])
        self._started.update(starting.tolist())
        chosen = starting[self._random.random(len(starting)) < self._share]
        self._demonstrators.update(chosen.tolist())
        advice.demonstrating[block.ended :] = np.isin(block.deciding_ids, [*self._demonstrators])
        return advice


def check_advice(block: Block, advice: Advice) -> None:
    actions = advice.actions[block.ended :]
    for branch, place in zip(block.spec.actions, block.spec.places, strict=True):
        own = actions[:, place.action]
        if (
            place.is_discrete
            and (wrong := own[(own < 0) | (own >= branch.size) | (own % 1 > 0)]).size
        ):
            raise GdgymError(
                f'The expert chose {wrong[0]:g} for "{branch.name}", whose choices are 0 to '
                f"{branch.size - 1}."
            )
