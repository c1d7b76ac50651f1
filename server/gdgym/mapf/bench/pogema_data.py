"""Reads a folder of POGEMA's test sets."""

import gzip
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter

from gdgym.mapf.bench.data import (
    PUBLISHED,
    checked_instance,
    content_hash,
    read_rows,
    reading,
)
from gdgym.mapf.bench.pogema_rules import PogemaCell
from gdgym.mapf.instance import Instance

_INSTANCES, _MAPS = ".instances.jsonl.gz", ".maps.yaml"


class Figures(NamedTuple):
    """Of one algorithm in one cell."""

    runs: int
    success_pct: float
    mean_sum_of_costs: float


class _Line(BaseModel):
    map_name: str
    starts: list[tuple[int, int]]
    goals: list[tuple[int, int]]


def set_names(folder: Path) -> list[str]:
    """Empty unless the folder is laid out as POGEMA's."""
    return sorted(file.name.removesuffix(_INSTANCES) for file in folder.glob(f"*{_INSTANCES}"))


class PogemaFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: list[Path] = []
        self.instances: dict[PogemaCell, list[Instance]] = {}
        for name in set_names(path):
            maps, lines = path / f"{name}{_MAPS}", path / f"{name}{_INSTANCES}"
            self._files += [maps, lines]
            for instance in _read_instances(lines, _read_maps(maps)):
                self.instances.setdefault(PogemaCell(name, instance.agents), []).append(instance)

    def identity(self) -> str:
        return f"POGEMA files with hash {content_hash(self._files)}"

    def published(self) -> dict[str, dict[PogemaCell, Figures]]:
        """By algorithm."""
        file = self._path / PUBLISHED
        found: dict[str, dict[PogemaCell, Figures]] = {}
        with reading(file):
            for row in read_rows(file):
                cell = PogemaCell(row["set"], int(row["agents"]))
                found.setdefault(row["algorithm"], {})[cell] = Figures(
                    int(row["n"]), float(row["success_pct"]), float(row["mean_SoC_all_runs"])
                )
        return found


def _read_maps(file: Path) -> dict[str, NDArray[np.bool_]]:
    with reading(file, yaml.YAMLError):
        drawings = TypeAdapter(dict[str, str]).validate_python(yaml.safe_load(file.read_bytes()))
        maps = {}
        for name, drawing in drawings.items():
            rows = drawing.split()
            if len(set(map(len, rows))) != 1 or set("".join(rows)) - set(".#"):
                raise ValueError(f"{name} is not a rectangle of . and #")
            maps[name] = np.array([list(row) for row in rows]) == "#"
        return maps


def _read_instances(file: Path, maps: dict[str, NDArray[np.bool_]]) -> list[Instance]:
    with reading(file, EOFError, zlib.error):
        texts = gzip.decompress(file.read_bytes()).splitlines()
    instances = []
    for number, text in enumerate(texts, 1):
        if text.strip():
            with reading(f"line {number} of {file}"):
                line = _Line.model_validate_json(text)
                if line.map_name not in maps:
                    raise ValueError(f"there is no map named {line.map_name}")
                places = np.array(line.starts), np.array(line.goals)
                instances.append(checked_instance(maps[line.map_name], len(line.starts), *places))
    return instances
