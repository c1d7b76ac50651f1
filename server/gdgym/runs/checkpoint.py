"""All that a run needs to go on, as tensors and JSON in one safetensors file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from gdgym.errors import GdgymError
from gdgym.runs.folder import write_whole
from gdgym.runs.summary import Counts, Curves
from gdgym.spec import BehaviorSpec

METADATA_KEY = "gdgym"

Arrays = dict[str, np.ndarray]


class LeagueState(BaseModel):
    rating: float = 1200.0
    pool_ratings: list[float] = []
    snapshot_step: int = 0


class RunState(BaseModel):
    format: Literal[1] = 1
    config: dict[str, Any]
    steps: int = 0
    seconds: float = 0.0
    lesson: int = 0
    league: LeagueState = LeagueState()
    behaviors: list[BehaviorSpec] = []
    counts: dict[str, Counts] = {}
    """By behaviour."""
    curves: Curves = {}

    @property
    def steps_per_second(self) -> float:
        return self.steps / self.seconds if self.seconds else 0.0


@dataclass(frozen=True)
class Checkpoint:
    state: RunState
    arrays: Mapping[str, Arrays]
    """By behaviour."""

    def save(self, path: Path) -> None:
        flat = {
            f"{behavior}/{name}": array
            for behavior, arrays in self.arrays.items()
            for name, array in arrays.items()
        }
        write_whole(
            path, safetensors.numpy.save(flat, {METADATA_KEY: self.state.model_dump_json()})
        )

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        if not path.is_file():
            raise GdgymError(f"{path.parent} has no checkpoint to resume. Leave --resume out.")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                state = RunState.model_validate_json((file.metadata() or {}).get(METADATA_KEY, ""))
                arrays: dict[str, Arrays] = {}
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    behavior, _, name = key.partition("/")
                    arrays.setdefault(behavior, {})[name] = file.get_tensor(key)
        except (safetensors.SafetensorError, ValidationError) as error:
            raise GdgymError(
                f"{path} is damaged, or comes from a newer gdgym. Restore it, or start a new run."
            ) from error
        return cls(state, arrays)
