"""The results in a bench folder, which several runs may add to at once."""

import json
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from gdgym.mapf.bench.pogema_rules import PogemaCell
from gdgym.mapf.bench.protocol import Cell

AnyCell = Cell | PogemaCell


class Setup(BaseModel, frozen=True):
    """All that a result depends on, but the instance. None is what the solver does not use."""

    solver: str
    data: str
    seed: int
    version: str
    model: str | None = None
    """A hash of its content."""
    seconds: float | None = None
    megabytes: int | None = None
    inflation: float | None = None


class Record(BaseModel, frozen=True):
    setup: Setup
    cell: AnyCell
    index: int
    solved: bool
    reason: str | None
    invalid: bool = False
    seconds: float = 0.0
    makespan: int | None = None
    sum_of_costs: int | None = None
    shortest: int | None = None
    """The sum of each agent's shortest distance. The last three need a plan to the goals."""
    pogema_cost: int | None = None
    """In POGEMA's test, its sum of costs, which unsolved runs have too."""


class Results:
    """One file of JSON lines, only ever appended to: a setup as a run starts, then its records."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.lock = FileLock(folder / ".lock")
        self._file = folder / "results.jsonl"

    def add(self, entry: Setup | Record) -> None:
        with self.lock, self._file.open("a+b") as file:
            if size := file.tell():
                file.seek(size - 1)
                if file.read(1) != b"\n":  # A crash tore the last line.
                    file.write(b"\n")
            file.write(entry.model_dump_json().encode() + b"\n")

    def read(self) -> dict[Setup, list[Record]]:
        """Each setup's records, one to an instance. The setup that started last comes last."""
        with self.lock:
            lines = self._file.read_bytes().splitlines()
        found: dict[Setup, dict[tuple[AnyCell, int], Record]] = {}
        for line in lines:
            with suppress(ValidationError, ValueError, TypeError):  # A torn line is done again.
                if "setup" in json.loads(line):
                    record = Record.model_validate_json(line)
                    found.setdefault(record.setup, {})[record.cell, record.index] = record
                else:
                    setup = Setup.model_validate_json(line)
                    found[setup] = found.pop(setup, {})
        return {setup: list(records.values()) for setup, records in found.items()}
