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
ADD_LABEL = "Add it in _add_training_labels(), or for a group in _label_group()."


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
    """Serves one behaviour in one engine, and sees each block once."""

    def advise(
        self, block: Block, messages: Sequence[Message], send: Callable[[Message], None]
    ) -> Advice:
        """`messages` came from the scene since the last call, or before the first, with the scene's
        first frame and the behaviour's own. Those that it sends precede the actions.
        """


ExpertFactory = Callable[[ImitationSettings, np.random.Generator], Expert]
Experts = Mapping[str, ExpertFactory]


class LabelExpert:
    """The scene itself, through a label that holds the action to take."""

    def __init__(self, settings: ImitationSettings, random: np.random.Generator) -> None:
        settings.options_over({})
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
                f'"{block.spec.name}" has no label "{LABEL}" of {block.spec.action_width} values, '
                f"holding the action to imitate. {ADD_LABEL}"
            )
        advice.actions[:] = label
        self._check_masks(block, label[block.ended :])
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

    @staticmethod
    def _check_masks(block: Block, actions: Floats) -> None:
        for branch, place in zip(block.spec.actions, block.spec.places, strict=True):
            if not place.is_discrete:
                continue
            chosen = actions[:, place.action] == np.arange(branch.size)
            if (chosen & (block.masks[:, place.own] == 0)).any():
                raise GdgymError(
                    f'The label "{LABEL}" has a choice of "{branch.name}" that the mask forbids. '
                    "Make them agree."
                )


def check_advice(block: Block, advice: Advice) -> None:
    """A game must never be sent an action that it did not declare."""
    rows = len(block.ids)
    shapes = [part.shape for part in advice]
    if shapes != [(rows, block.spec.action_width), (rows,), (rows,)]:
        raise GdgymError(
            f"The expert's advice has the shapes {shapes}. Fill in Advice.none(block)."
        )
    actions, played = advice.actions[block.ended :], advice.demonstrating[block.ended :]
    if not np.isfinite(advice.bonus).all() or np.isnan(actions[played]).any():
        raise GdgymError("The expert gave NaN as a bonus, or as an action to demonstrate.")
    for branch, place in zip(block.spec.actions, block.spec.places, strict=True):
        own = actions[:, place.action]
        if place.is_discrete:
            wrong, allowed = (
                (own < 0) | (own >= branch.size) | (own > np.floor(own)),
                f"choices are 0 to {branch.size - 1}",
            )
        else:
            wrong, allowed = np.abs(own) > 1, "values are -1 to 1"
        if wrong.any():
            raise GdgymError(
                f'The expert chose {own[wrong][0]:g} for "{branch.name}", whose {allowed}.'
            )
