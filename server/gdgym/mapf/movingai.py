"""Reads the .map and .scen files of the MovingAI benchmark."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gdgym.errors import GdgymError
from gdgym.mapf.instance import Instance
from gdgym.mapf.regions import regions_of

MAX_SIDE = 2048
MAX_AGENTS = 100_000
MAX_MEGABYTES = 16
FREE, WALLS = ".GS", "@TOW"
_HEADER = "A map starts with the lines type octile, height H, width W and map."
_COLUMNS = "bucket, map, width, height, start x, start y, goal x, goal y, distance"
_WHOLE = re.compile(r"[-+]?[0-9]{1,9}")

Lines = list[tuple[int, str]]


def read_instance(map_file: Path, scenario: Path, agents: int | None = None) -> Instance:
    """The first `agents` lines of the scenario, or all of them. Later lines are not checked."""
    if agents is not None and not 1 <= agents <= MAX_AGENTS:
        raise GdgymError(f"Cannot solve for {agents} agents. Ask for 1 to {MAX_AGENTS:,}.")
    walls = read_map(map_file)
    lines = _agent_lines(scenario, agents)
    regions = regions_of(walls)
    starts: dict[int, int] = {}
    goals: dict[int, int] = {}
    for number, text in lines:
        start, goal = _read_agent(scenario, number, text, walls)
        for role, (x, y), taken in (("start", start, starts), ("goal", goal, goals)):
            first = taken.setdefault(y * walls.shape[1] + x, number)
            if first != number:
                cause = f"the {role} ({x}, {y}) is also the {role} on line {first}"
                raise _error(scenario, number, cause, f"Give each agent its own {role}.")
        if regions[start[::-1]] != regions[goal[::-1]]:
            cause = f"the goal {goal} is unreachable from the start {start}"
            raise _error(scenario, number, cause, "Move one of them: there are no diagonal moves.")
    return Instance(walls, np.array(list(starts), np.int32), np.array(list(goals), np.int32))


def read_map(path: Path) -> NDArray[np.bool_]:
    """The walls, as [y, x]."""
    height, width, rows = _read_header(path, _lines(path))
    for number, row in rows[:height]:
        if unknown := re.search(f"[^{FREE}{WALLS}]", row):
            cause = f"unknown character {unknown[0]!r} in column {unknown.start() + 1}"
            raise _error(
                path, number, cause, f"Use one of {FREE} for floor, or {WALLS} for a wall."
            )
        if len(row) != width:
            cause = f"this row has {len(row)} cells, but the width is {width}"
            raise _error(path, number, cause, "Make every row as long as the width.")
    if len(rows) != height:
        cause = f"the map has {len(rows)} rows, but the height is {height}"
        raise _error(path, rows[: height + 1][-1][0], cause, "Correct the height or the rows.")
    cells = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8)
    return np.isin(cells, list(WALLS.encode())).reshape(height, width)


def _read_header(path: Path, lines: Lines) -> tuple[int, int, Lines]:
    """The height, the width, and the lines that follow."""
    sides: dict[str, int] = {}
    for index, (number, text) in enumerate(lines):
        key, *values = text.lower().split()
        if key in ("height", "width") and key not in sides:
            value = " ".join(values)
            if not (_WHOLE.fullmatch(value) and 1 <= int(value) <= MAX_SIDE):
                cause = f"the {key} is {value[:40]!r}"
                raise _error(path, number, cause, f"Give a whole number from 1 to {MAX_SIDE:,}.")
            sides[key] = int(value)
        elif key == "map" and len(sides) == 2 and index + 1 < len(lines):
            return sides["height"], sides["width"], lines[index + 1 :]
        elif key == "map" and len(sides) < 2:
            missing = "width" if "height" in sides else "height"
            raise _error(path, number, f"the header has no {missing}", _HEADER)
        elif key not in ("type", "map"):
            raise _error(path, number, f"{text[:40]!r} does not belong in the header", _HEADER)
    raise _error(path, lines[-1][0], "the file ends before the map's rows", _HEADER)


def _agent_lines(path: Path, agents: int | None) -> Lines:
    lines = _lines(path)
    last = lines[-1][0]
    number, text = lines[0]
    if text.lower().startswith("version"):
        if not re.fullmatch(r"version\s+1(\.0*)?", text.lower()):
            raise _error(path, number, f"{text[:40]!r} is not supported", "Use version 1.")
        del lines[0]
    if not lines:
        raise _error(path, last, "the scenario has no agents", f"Add lines of {_COLUMNS}.")
    _read_numbers(path, *lines[0])  # So that the wrong kind of file is not called too short.
    if agents and len(lines) < agents:
        cause = f"the scenario ends after {len(lines)} agents, but {agents} were asked for"
        raise _error(path, last, cause, f"Ask for at most {len(lines)}, or add lines.")
    if len(lines[:agents]) > MAX_AGENTS:
        cause = f"there are more than {MAX_AGENTS:,} agents"
        raise _error(path, lines[MAX_AGENTS][0], cause, "Ask for fewer.")
    return lines[:agents]


def _read_numbers(path: Path, number: int, text: str) -> list[int]:
    """Counted from the right, as the map's name may have spaces."""
    fields = text.split()
    if len(fields) < 9:
        raise _error(path, number, f"expected 9 columns, not {len(fields)}", f"Give {_COLUMNS}.")
    for field in fields[-7:-1]:
        if not _WHOLE.fullmatch(field):
            raise _error(path, number, f"{field[:40]!r} is not a whole number", f"Give {_COLUMNS}.")
    return [int(field) for field in fields[-7:-1]]


def _read_agent(
    path: Path, number: int, text: str, walls: NDArray[np.bool_]
) -> tuple[tuple[int, int], tuple[int, int]]:
    """The start and the goal, as (x, y)."""
    width, height, start_x, start_y, goal_x, goal_y = _read_numbers(path, number, text)
    if (height, width) != walls.shape:
        cause = (
            f"this is for a map {width} wide and {height} high, "
            f"but the map is {walls.shape[1]} wide and {walls.shape[0]} high"
        )
        raise _error(path, number, cause, "Use the map that the scenario names.")
    for role, x, y in (("start", start_x, start_y), ("goal", goal_x, goal_y)):
        if not (0 <= x < width and 0 <= y < height):
            remedy = f"Keep x from 0 to {width - 1} and y from 0 to {height - 1}."
            raise _error(path, number, f"the {role} ({x}, {y}) is off the map", remedy)
        if walls[y, x]:
            remedy = "Move it to a free cell: x is the column and y the row, from 0."
            raise _error(path, number, f"the {role} ({x}, {y}) is in a wall", remedy)
    return (start_x, start_y), (goal_x, goal_y)


def _lines(path: Path) -> Lines:
    """Those that are not blank, trimmed and numbered."""
    limit = MAX_MEGABYTES << 20
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except UnicodeDecodeError:
        raise GdgymError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise GdgymError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(text) > limit or text.count("\n") > 10 * MAX_AGENTS:
        size = f"{MAX_MEGABYTES} MB or {10 * MAX_AGENTS:,} lines"
        raise GdgymError(f"{path} has more than {size}. Name a smaller map or scenario.")
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise _error(path, 1, "the file is empty", "Name a MovingAI map or scenario.")
    return lines


def _error(path: Path, number: int, cause: str, remedy: str) -> GdgymError:
    return GdgymError(f"{path}, line {number}: {cause}. {remedy}")
