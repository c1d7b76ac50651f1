"""What one reading of each sensor costs at its default settings, and how that cost scales."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from report import Report

from gdgym.engine.addon import install_addon
from gdgym.engine.display import VIRTUAL_OPTIONS, has_display, virtual_display
from gdgym.engine.find import find_godot
from gdgym.engine.game import HEADLESS, RENDERING
from gdgym.engine.importing import import_if_needed

SENSORS = (
    "rays",
    "rays with kinds",
    "direction",
    "velocity",
    "nearest",
    "nearest with velocity",
    "grid",
    "grid with shapes",
    "property",
)


class Case(NamedTuple):
    sensor: str
    dimensions: str
    arenas: int = 16
    characters: int = 4
    """In each arena."""
    readers: int = 1 << 30
    """How many of all the characters read in each moment."""

    def __str__(self) -> str:
        return ",".join(map(str, self))


def microseconds(
    command: Sequence[str], project: Path, physics: str, cases: Iterable[Case]
) -> dict[Case, float]:
    (project / "override.cfg").write_text(f'[physics]\n3d/physics_engine="{physics}"\n')
    script = Path(__file__).resolve().with_suffix(".gd")
    named = {str(case): case for case in cases}
    output = subprocess.check_output(
        [*command, "--path", str(project), "-s", str(script), "--", *named], text=True, timeout=120
    )
    lines = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    return {named[name]: cost for line in lines for name, cost in line.items()}


def report_costs(report: Report, costs: dict[Case, float], note: str = "") -> None:
    for case, cost in costs.items():
        report.figure(f"{case.sensor}, {case.dimensions}{note}", f"{cost:.1f} µs")


def report_scaling(report: Report, command: Sequence[str], project: Path) -> None:
    nearest, grid = Case("nearest", "3D"), Case("grid", "3D")
    pairs = {
        "nearest, 1,024 arenas over 16": (nearest._replace(arenas=1024), nearest),
        "nearest, one arena reading, 1,024 arenas over 16": (
            nearest._replace(arenas=1024, readers=4),
            nearest._replace(readers=4),
        ),
    }
    for case in (nearest, grid):
        pairs[f"{case.sensor}, 4,096 in one arena over 256"] = (
            case._replace(arenas=1, characters=4096),
            case._replace(arenas=1, characters=256),
        )
    cases = [case for pair in pairs.values() for case in pair]
    costs = microseconds(command, project, "GodotPhysics3D", cases)
    for name, (large, small) in pairs.items():
        # A scan of every member would give 16 or more. Missing the CPU's cache gives about 2.
        report.at_most(name, costs[large] / costs[small], 4)


def main() -> None:
    godot, report = find_godot(), Report()
    headless = [str(godot), *HEADLESS]
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        (project / "project.godot").write_text("config_version=5\n")
        install_addon(project)
        import_if_needed(godot, project)

        cases = [Case(sensor, dimensions) for sensor in SENSORS for dimensions in ("2D", "3D")]
        report_costs(report, microseconds(headless, project, "GodotPhysics3D", cases))
        cases = [Case(sensor, "3D") for sensor in ("rays", "rays with kinds", "grid with shapes")]
        report_costs(report, microseconds(headless, project, "Jolt Physics", cases), ", Jolt")

        cameras = ("camera", "grayscale camera")
        cases = [Case(camera, d, arenas=4) for camera in cameras for d in ("2D", "3D")]
        with ExitStack() as screen:
            windowed = [str(godot), *RENDERING]
            if not has_display():
                os.environ["DISPLAY"] = screen.enter_context(virtual_display())
                windowed += VIRTUAL_OPTIONS
            report_costs(report, microseconds(windowed, project, "GodotPhysics3D", cases))
        report_scaling(report, headless, project)
    report.finish()


if __name__ == "__main__":
    main()
