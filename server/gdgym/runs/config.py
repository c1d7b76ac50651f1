"""A run's settings, from a TOML file and the command line."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import ErrorDetails

from gdgym.engine.engine import DEFAULT_TIMEOUT
from gdgym.engine.launch import Launch, param_text
from gdgym.errors import GdgymError, suggest
from gdgym.learn.settings import Algorithm, LearningSettings, NetworkSettings, Settings

DEFAULT_STEPS = 2_500_000
MAX_DEFAULT_ENGINES = 8


class SceneConfig(Settings):
    """What every command that runs a game needs."""

    seed: int = Field(default=0, ge=0, lt=1 << 31)
    arenas: int | None = Field(default=None, ge=1, le=65536)
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0, le=1e6)
    params: dict[str, bool | int | float | str] = Field(default_factory=dict)

    def launch(self) -> Launch:
        params = {name: param_text(value) for name, value in self.params.items()}
        settings: Launch = {"seed": self.seed, "params": params}
        if self.arenas:
            settings["arenas"] = self.arenas
        return settings


class TrainConfig(SceneConfig):
    algo: Algorithm = "ppo"
    steps: int | None = Field(default=None, ge=1)
    seconds: float | None = Field(default=None, gt=0)
    engines: int | None = Field(default=None, ge=1, le=256)
    port: int = Field(default=0, ge=0, le=65535)
    network: NetworkSettings = NetworkSettings()
    learning: LearningSettings = LearningSettings()

    @property
    def step_limit(self) -> int | None:
        return self.steps or (None if self.seconds else DEFAULT_STEPS)

    @property
    def engine_count(self) -> int:
        """One engine for each core, until the learner would need a core of its own."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        cores = cores or 1
        return self.engines or min(cores if cores <= 3 else cores - 1, MAX_DEFAULT_ENGINES)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise GdgymError(f"Cannot read the config {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise GdgymError(f"The config {path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise GdgymError(f"The config {path} is not valid TOML: {error}.") from error


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, table by table. None means not given."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            if isinstance(value, Mapping) and isinstance(merged.get(key, {}), Mapping):
                merged[key] = merge(merged.get(key, {}), value)
            elif value is not None:
                merged[key] = value
    return merged


Config = TypeVar("Config", bound=SceneConfig)


def validate(kind: type[Config], values: Mapping[str, Any]) -> Config:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise GdgymError(_explain(kind, error.errors()[0])) from None


def _explain(kind: type[BaseModel], error: ErrorDetails) -> str:
    where = ".".join(map(str, error["loc"][:2]))
    if error["type"] != "extra_forbidden":
        return f"The setting {where} is {error['input']!r}. {error['msg']}."
    # By last name, so that a key in the wrong table is found too.
    known = {name.rpartition(".")[2]: name for name in _setting_names(kind)}
    hint = suggest(str(error["loc"][-1]), known)
    for short, full in known.items():
        table = full.rpartition(".")[0]
        place = f" under [{table}]" if table else " at the top" if len(error["loc"]) > 1 else ""
        hint = hint.replace(f'"{short}"?', f'"{short}"{place}?')
    return f'There is no setting "{where}". {hint}'


def _setting_names(kind: type[BaseModel]) -> list[str]:
    names = []
    for name, field in kind.model_fields.items():
        names.append(name)
        if isinstance(field.default, BaseModel):
            names += [f"{name}.{inner}" for inner in _setting_names(type(field.default))]
    return names
