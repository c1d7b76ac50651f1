"""A behaviour's actions and masks, as a Gymnasium space."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from gdgym.bridge.frames import Floats
from gdgym.errors import GdgymError
from gdgym.spec import BehaviorSpec, Branch


def is_mixed(spec: BehaviorSpec) -> bool:
    return 0 < spec.mask_width < spec.noise_width


class ActionLayout:
    """A Box, Discrete or MultiDiscrete, or for mixed branches a Dict by name.

    With `levels`, each continuous value is a choice of that many, evenly spaced from -1 to 1.
    """

    def __init__(self, spec: BehaviorSpec, levels: int | None = None) -> None:
        if levels is not None and not (isinstance(levels, int) and levels >= 2):
            raise GdgymError(f"levels is {levels!r}. Give a whole number, 2 or more.")
        self.spec = spec
        self._discrete = [place for place in spec.places if place.is_discrete]
        self.levels = levels if spec.mask_width < spec.noise_width else None
        self._is_value = np.array([not b.is_discrete for b in spec.actions for _ in range(b.width)])
        sizes = [
            b.size if b.is_discrete else levels or 0 for b in spec.actions for _ in range(b.width)
        ]
        self._sizes = np.array(sizes)
        """For each number of an action, how many choices it has. 0 if it is continuous."""
        self._is_masked = np.repeat(~self._is_value, sizes)
        self.has_choices = any(sizes)
        self.space: spaces.Space[Any]
        if all(sizes):
            self.space = spaces.MultiDiscrete(sizes) if sizes[1:] else spaces.Discrete(sizes[0])
        elif self.has_choices:
            self.space = spaces.Dict({branch.name: _space_of(branch) for branch in spec.actions})
        else:
            self.space = spaces.Box(-1, 1, (spec.action_width,), np.float32)

    def encode(self, actions: Any, *batch: int) -> Floats:
        """Checks an action, or a `batch` of them, and gives it as the game takes it."""
        if isinstance(self.space, spaces.Dict):
            if not isinstance(actions, Mapping) or actions.keys() != self.space.keys():
                raise self._error(f"is not a dict with the keys {', '.join(self.space)}")
            parts = [
                self._numbers(actions[branch.name], self.space[branch.name], batch)
                for branch in self.spec.actions
            ]
            values = np.concatenate(parts, axis=-1)
        else:
            values = self._numbers(actions, self.space, batch)
        if not np.isfinite(values).all():
            row = np.isfinite(values).all(axis=-1).argmin()
            where = f" in row {row}" if batch else ""
            raise self._error(f"has a NaN or infinite value{where}: has the policy diverged?")
        if not self.has_choices:
            return values.clip(-1, 1)
        wrong = (self._sizes > 0) & ((values < 0) | (values >= self._sizes) | (values % 1 > 0))
        if wrong.any():
            raise self._error(f"has the choice {values[wrong][0]:g}, which does not exist")
        if self.levels:
            values = np.where(self._is_value, values * (2 / (self.levels - 1)) - 1, values)
        return np.where(self._is_value, values.clip(-1, 1), values)

    def permit(self, values: Floats, masks: np.ndarray) -> Floats:
        """Replaces each forbidden choice in [rows, width] by the first allowed one, in place."""
        for place in self._discrete:
            own, choices = masks[:, place.own], values[:, place.action.start]
            forbidden = own[np.arange(len(own)), choices.astype(np.intp)] == 0
            choices[forbidden] = own[forbidden].argmax(axis=1)
        return values

    def flat_mask(self, masks: np.ndarray) -> np.ndarray:
        """True for each allowed choice of the space, levels included, from the game's masks."""
        flat = np.ones((*masks.shape[:-1], len(self._is_masked)), bool)
        flat[..., self._is_masked] = masks
        return flat

    def sampling_mask(self, mask: np.ndarray) -> Any:
        """One agent's mask, as `space.sample(mask=...)` takes it."""
        parts = np.split(self.flat_mask(mask).astype(np.int8), self._sizes.cumsum()[:-1])
        if isinstance(self.space, spaces.Dict):
            return {
                branch.name: parts[place.action.start] if place.is_discrete else None
                for branch, place in zip(self.spec.actions, self.spec.places, strict=True)
            }
        if isinstance(self.space, spaces.MultiDiscrete):
            return tuple(parts)
        return parts[0] if self.has_choices else None

    def info(self, mask: np.ndarray) -> dict[str, Any]:
        return {"action_mask": self.sampling_mask(mask)} if self.spec.mask_width else {}

    def _numbers(self, given: Any, space: spaces.Space[Any], batch: tuple[int, ...]) -> Floats:
        try:
            values = np.asarray(given, np.float32)
        except (TypeError, ValueError, RuntimeError) as error:
            raise self._error(f"is not an array of numbers ({error})") from None
        shape = (*batch, *(space.shape or ()))
        if values.shape != shape:
            raise self._error(f"has the shape {values.shape} in place of {shape}")
        return values.reshape(*batch, -1)

    def _error(self, problem: str) -> GdgymError:
        stop = "" if problem.endswith("?") else "."
        return GdgymError(
            f'The action for "{self.spec.name}" {problem}{stop} Each agent takes {self.space}.'
        )


def _space_of(branch: Branch) -> spaces.Space[Any]:
    if branch.is_discrete:
        return spaces.Discrete(branch.size)
    return spaces.Box(-1, 1, (branch.size,), np.float32)
