"""Writes the message that carries every agent's action."""

import json
from collections.abc import Sequence

import numpy as np

from gdgym.bridge.frames import Floats
from gdgym.bridge.godot_rl.spaces import Behavior
from gdgym.errors import GdgymError
from gdgym.spec import Branch


class ActionWriter:
    """Only the numbers change from step to step, so one template takes them all at once."""

    def __init__(self, behaviors: Sequence[Behavior]) -> None:
        texts: dict[int, str] = {}
        places: dict[int, range] = {}
        self.size = 0
        for behavior in behaviors:
            spec = behavior.spec
            text = ",".join(map(_entry, spec.actions))
            for agent in behavior.agents:
                texts[agent] = f"{{{text}}}"
                places[agent] = range(self.size, self.size + spec.action_width)
                self.size += spec.action_width
        agents = range(len(texts))
        self._template = (
            f'{{"type":"action","action":[{",".join(map(texts.__getitem__, agents))}]}}'
        )
        self._order = np.concatenate([places[agent] for agent in agents])

    def write(self, actions: Sequence[Floats]) -> bytes:
        """Takes an array for each behaviour."""
        values = np.concatenate(actions, axis=None)
        if len(values) != self.size or not np.isfinite(values).all():
            raise GdgymError(f"The game takes {self.size} action values, none NaN or infinite.")
        return (self._template % tuple(values[self._order].tolist())).encode()


def _entry(branch: Branch) -> str:
    """The game reads bytes and not UTF-8, so json's escapes are what gets an accent there."""
    numbers = "%d" if branch.is_discrete else f"[{','.join(['%.9g'] * branch.size)}]"
    return f"{json.dumps(branch.name).replace('%', '%%')}:{numbers}"
