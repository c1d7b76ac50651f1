"""The settings that `gdgym tune` may vary, as the [tune] table of a config gives them."""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from gdgym.errors import GdgymError
from gdgym.learn.settings import Settings
from gdgym.runs.config import TrainConfig, merge
from gdgym.runs.config_file import validate

if TYPE_CHECKING:
    from optuna import Trial

DEFAULT_SPACE = {
    "learning": {
        "learning_rate": {"min": 3e-4, "max": 1e-2, "log": True},
        "gamma": [0.9, 0.95, 0.97, 0.985, 0.995],
        "gae_lambda": {"min": 0.5, "max": 0.97},
        "entropy_coef": {"min": 1e-3, "max": 0.05, "log": True},
        "continuous_entropy_coef": {"min": 3e-4, "max": 0.02, "log": True},
    }
}


class Interval(Settings):
    """Of whole numbers, if both ends are whole."""

    min: int | float
    max: int | float
    log: bool = False


class Space:
    def __init__(self, table: object, base: Mapping[str, Any]) -> None:
        """Checks the ends of each interval, and each choice, over the settings in `base`."""
        if not (isinstance(table, Mapping) and table):
            raise GdgymError("[tune] must be a table of settings. Leave it out for the default.")
        self._dimensions = dict(_dimensions(table, ()))
        for path, values in self._dimensions.items():
            for value in [values.min, values.max] if isinstance(values, Interval) else values:
                validate(TrainConfig, merge(base, _nested(path, value)))

    @property
    def varies_params(self) -> bool:
        return any(path[0] == "params" for path in self._dimensions)

    def draw(self, trial: "Trial") -> dict[str, Any]:
        """Returns settings, in a config's tables."""
        drawn = (_draw(trial, ".".join(path), own) for path, own in self._dimensions.items())
        return merge(*map(_nested, self._dimensions, drawn))


def _draw(trial: "Trial", name: str, values: Interval | list[Any]) -> Any:
    if not isinstance(values, Interval):  # As text, since a choice may itself be a list.
        return json.loads(trial.suggest_categorical(name, [*map(json.dumps, values)]))
    if isinstance(values.min, int) and isinstance(values.max, int):
        return trial.suggest_int(name, values.min, values.max, log=values.log)
    drawn = trial.suggest_float(name, values.min, values.max, log=values.log)
    return min(max(float(f"{drawn:.3g}"), values.min), values.max)


def _nested(path: tuple[str, ...], value: Any) -> dict[str, Any]:
    return {path[0]: _nested(path[1:], value) if path[1:] else value}


def _dimensions(
    table: Mapping[str, Any], above: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Interval | list[Any]]]:
    for key, value in table.items():
        path = (*above, key)
        if isinstance(value, list) and value:
            yield path, value
        elif isinstance(value, Mapping) and value and not value.keys() & {"min", "max"}:
            yield from _dimensions(value, path)
        else:
            yield path, _interval(".".join(path), value)


def _interval(name: str, value: object) -> Interval:
    try:
        interval = Interval.model_validate(value)
    except ValidationError:
        raise GdgymError(
            f"Under [tune], {name} is {value!r}. Give a list of choices, or an interval such as "
            "{ min = 0.001, max = 0.1, log = true }."
        ) from None
    if interval.min >= interval.max or (interval.log and interval.min <= 0):
        raise GdgymError(f"Under [tune], {name} needs a min below its max, and above 0 with log.")
    return interval
