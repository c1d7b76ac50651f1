"""Reads settings from a TOML file, and says what is wrong with them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gdgym.errors import GdgymError, suggest
from gdgym.learn.settings import LearningSettings, NetworkSettings
from gdgym.runs.config import Lesson, Range, SceneConfig, SelfPlaySettings

TABLES: dict[str, type[BaseModel]] = {
    "under [network]": NetworkSettings,
    "under [learning]": LearningSettings,
    "under [self_play]": SelfPlaySettings,
    "under [[curriculum]]": Lesson,
    "in a range": Range,
}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise GdgymError(f"Cannot read the config {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise GdgymError(f"The config {path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise GdgymError(f"The config {path} is not valid TOML: {error}.") from error


Config = TypeVar("Config", bound=SceneConfig)


def validate(kind: type[Config], values: Mapping[str, Any]) -> Config:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise GdgymError(_explain(kind, error.errors()[0])) from None


def _explain(kind: type[BaseModel], error: ErrorDetails) -> str:
    place = [str(part + 1) if isinstance(part, int) else part for part in error["loc"]]
    where = ".".join(place)
    if error["type"] == "value_error":
        return f"In the setting {where}, {error['ctx']['error']}."
    if error["type"] == "missing":
        return f"The setting {where} is missing."
    if error["type"] != "extra_forbidden":
        return f"The setting {where} is {error['input']!r}. {error['msg']}."
    # Keys of all tables are offered, so that one in the wrong table is found too.
    homes = {key: table for table, model in TABLES.items() for key in model.model_fields}
    homes |= dict.fromkeys(kind.model_fields, "at the top")
    hint = suggest(place[-1], homes)
    for key, home in homes.items():
        if len(place) > 1 or key not in kind.model_fields:
            hint = hint.replace(f'"{key}"?', f'"{key}" {home}?')
    return f'There is no setting "{where}". {hint}'
