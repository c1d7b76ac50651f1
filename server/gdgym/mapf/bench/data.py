"""Where the instances come from: a folder of PRIMAL's test worlds, or our generator."""

import csv
import hashlib
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gdgym.errors import GdgymError
from gdgym.mapf.bench.protocol import CELLS, LARGEST_TEAMS, Cell
from gdgym.mapf.generate import random_instance
from gdgym.mapf.instance import Instance
from gdgym.mapf.regions import regions_of

PUBLISHED = "published_success.csv"
_LAYOUT = 'See "The data folders" in docs/planners.md.'
_FAULTS: tuple[type[Exception], ...] = (OSError, ValueError, TypeError, LookupError, csv.Error)


def content_hash(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


@contextmanager
def reading(what: object, *faults: type[Exception]) -> Iterator[None]:
    """Words what goes wrong with a data file. `faults` are those of its format."""
    kinds = (*_FAULTS, *faults)
    try:
        yield
    except kinds as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise GdgymError(f"Cannot read {what}: {cause}. {_LAYOUT}") from None


def read_rows(file: Path) -> list[dict[str, str]]:
    """Those of a CSV file that may be absent."""
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines())) if file.is_file() else []


@dataclass(frozen=True)
class Generated:
    seed: int

    def identity(self) -> str:
        return f"generated from seed {self.seed}"

    def instances(self, cell: Cell, count: int) -> list[Instance]:
        """Each has a generator of its own, so none depends on which others are asked for."""
        key = [self.seed, cell.size, round(10 * cell.density), cell.agents]
        return [random_instance(*cell, np.random.default_rng([*key, i])) for i in range(count)]

    def published(self) -> dict[Cell, float]:
        return {}


@dataclass(frozen=True)
class Folder:
    path: Path

    def identity(self) -> str:
        files = [file for size in LARGEST_TEAMS if (file := self._file(size)).is_file()]
        if not files:
            raise GdgymError(
                f"{self.path} has no file such as size10.npz or SET.instances.jsonl.gz. {_LAYOUT}"
            )
        return f"files with hash {content_hash(files)}"

    def instances(self, cell: Cell, count: int) -> list[Instance]:
        """The first `count`, or as many as there are."""
        file, name = self._file(cell.size), f"d{cell.density:g}_n{cell.agents}"
        if not file.is_file():
            return []
        with reading(f"{name} from {file}", EOFError, zipfile.BadZipFile, zlib.error):
            with np.load(file) as arrays:
                if f"{name}_obstacles" not in arrays:
                    return []
                parts = [arrays[f"{name}_{p}"][:count] for p in ("obstacles", "starts", "goals")]
            return [_unpack(cell, *rows) for rows in zip(*parts, strict=True)]

    def published(self) -> dict[Cell, float]:
        """The paper's success in each cell, in per cent."""
        file = self.path / PUBLISHED
        with reading(file):
            rates = {
                Cell(int(row["size"]), float(row["density"]), int(row["agents"])): float(
                    row["primal_success_pct"]
                )
                for row in read_rows(file)
            }
        return {cell: rates[cell] for cell in CELLS if cell in rates}

    def _file(self, size: int) -> Path:
        return self.path / f"size{size}.npz"


def _unpack(cell: Cell, bits: np.ndarray, *places: np.ndarray) -> Instance:
    walls = np.unpackbits(bits)[: cell.size**2].reshape(cell.size, cell.size).astype(np.bool_)
    return checked_instance(walls, cell.agents, *places)


def checked_instance(walls: NDArray[np.bool_], agents: int, *places: np.ndarray) -> Instance:
    """`places` are the starts and the goals, as [agent, (row, column)]. Raises ValueError."""
    starts, goals = (np.ravel_multi_index(tuple(p.T), walls.shape).astype(np.int32) for p in places)
    for cells in (starts, goals):
        if not len(cells) == len(set(cells)) == agents or walls.flat[cells].any():
            raise ValueError(f"the starts or goals are not {agents} distinct free cells")
    regions = regions_of(walls).ravel()
    if (regions[starts] != regions[goals]).any():
        raise ValueError("a goal is unreachable")
    return Instance(walls, starts, goals)
