"""Reads settings from a TOML file, and says what is wrong with them."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gdgym.errors import GdgymError, suggest
from gdgym.learn.settings import Convolution, ImitationSettings, LearningSettings, NetworkSettings
from gdgym.runs.config import Lesson, SceneConfig, SelfPlaySettings

TABLES: dict[str, type[BaseModel]] = {
    "network": NetworkSettings,
    "learning": LearningSettings,
    "imitation": ImitationSettings,
    "convolutions": Convolution,
    "self_play": SelfPlaySettings,
    "curriculum": Lesson,
}
SEARCH_TABLE = "tune"
"""Only `gdgym tune` reads it."""
UNION_TAGS = {"one", "list", "range"}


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
    in_range = "range" in place[2:-1]
    where = ".".join(part for at, part in enumerate(place) if at < 2 or part not in UNION_TAGS)
    if error["type"] == "value_error":
        return f"In the setting {where}, {error['ctx']['error']}."
    if in_range and error["type"] in {"missing", "extra_forbidden"}:
        return f"Write the range {where.rpartition('.')[0]} as {{ min = ..., max = ... }}."
    if error["type"] == "missing":
        return f"The setting {where} is missing."
    if error["type"] == "tuple_type":
        example = "[{ filters = 16 }]" if place[-1] == "convolutions" else "[64, 64]"
        return f"The setting {where} is {error['input']!r}. Write a list, such as {example}."
    if error["type"] == "list_type":
        return f"Begin each lesson with [[{where}]], in double brackets."
    if error["type"] != "extra_forbidden":
        return f"The setting {where} is {error['input']!r}. {error['msg']}."
    return f'There is no setting "{where}". {_hint(kind, place)}'


def _hint(kind: type[BaseModel], place: list[str]) -> str:
    """Offers the nearest key, from another table if need be, or else lists this table's."""
    tables = TABLES | {"": kind}
    own = next((part for part in reversed(place[:-1]) if part in tables), "")
    exact = [name for name, model in tables.items() if place[-1] in model.model_fields]
    for name in [*exact, own, *tables]:
        cutoff = 0.6 if name == own else 0.8
        for key in difflib.get_close_matches(
            place[-1].lower(), tables[name].model_fields, 1, cutoff
        ):
            heading = f"[[{name}]]" if name == "curriculum" else f"[{name}]"
            home = "" if name == own else f" under {heading}" if name else " at the top"
            return f'Did you mean "{key}"{home}?'
    return suggest(place[-1], tables[own].model_fields)
