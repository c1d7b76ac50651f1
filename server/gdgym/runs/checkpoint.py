"""All that a run needs to go on, as tensors and JSON in one safetensors file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from gdgym.errors import DamagedError, GdgymError
from gdgym.runs.summary import Best, Counts, Curves
from gdgym.spec import BehaviorSpec

FORMAT = 1
METADATA_KEY = "gdgym"
DIGEST_KEY = "sha256"

Arrays = dict[str, np.ndarray]


class LeagueState(BaseModel):
    rating: float = 1200.0
    pool_ratings: list[float] = []
    snapshot_step: int = 0


class _Version(BaseModel):
    format: int = FORMAT


class RunState(_Version):
    config: dict[str, Any]
    steps: int = 0
    seconds: float = 0.0
    reached_limit: bool = False
    """A run that is limited by time stops a little short of it."""
    engine_restarts: int = 0
    godot_rl: bool = False
    """Whether the game uses godot-rl's addon, whose layout the models are then also written in."""
    lesson: int = 0
    league: LeagueState = LeagueState()
    behaviors: list[BehaviorSpec] = []
    samples: dict[str, bool] = {}
    """By behaviour, as are the next two."""
    best: dict[str, Best] = {}
    counts: dict[str, Counts] = {}
    curves: Curves = {}

    @property
    def steps_per_second(self) -> float:
        return self.steps / self.seconds if self.seconds else 0.0


@dataclass(frozen=True)
class Checkpoint:
    state: RunState
    arrays: Mapping[str, Arrays]
    """By behaviour."""

    def to_bytes(self) -> bytes:
        flat = {
            f"{behavior}/{name}": array
            for behavior, arrays in self.arrays.items()
            for name, array in arrays.items()
        }
        text = self.state.model_dump_json()
        return safetensors.numpy.save(flat, {METADATA_KEY: text, DIGEST_KEY: _digest(text, flat)})

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        damaged = DamagedError(f"{path} is damaged, or is no checkpoint. Name the run's folder.")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                flat = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (no dict)
            text = metadata.get(METADATA_KEY, "")
            digest = _digest(text, flat)
            if metadata.get(DIGEST_KEY, digest) != digest:  # gdgym 0.1.0 wrote none.
                raise damaged
            if _Version.model_validate_json(text).format > FORMAT:
                raise GdgymError(f"{path} comes from a newer gdgym. Upgrade to open it.")
            state = RunState.model_validate_json(text)
        except (safetensors.SafetensorError, ValidationError, TypeError) as error:
            raise damaged from error
        arrays: dict[str, Arrays] = {}
        for key, array in flat.items():
            behavior, _, name = key.partition("/")
            arrays.setdefault(behavior, {})[name] = array
        return cls(state, arrays)


def _digest(text: str, flat: Arrays) -> str:
    """safetensors checks only a file's structure, and a disk can also change its numbers."""
    digest = hashlib.sha256(text.encode())
    for name in sorted(flat):
        digest.update(name.encode())
        digest.update(flat[name].tobytes())
    return digest.hexdigest()
