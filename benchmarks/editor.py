"""Ball Chase from the editor, beside the command line. Run it on an idle machine, with Xvfb."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from report import Report

from gdgym.engine.display import virtual_display
from gdgym.engine.find import find_godot
from gdgym.engine.importing import import_if_needed

ROOT = Path(__file__).parents[1]
SCENE = "examples/ball_chase/ball_chase.tscn"

sys.path.append(str(ROOT / "tests/editor"))
from driving import Editor  # noqa: E402


def take_rate(project: Path, seconds: int) -> float:
    """Waits for the project's one run, without asking the editor anything."""
    summary = project / "runs/ball_chase/summary.json"
    deadline = time.monotonic() + 2 * seconds + 120
    while not summary.exists():
        if time.monotonic() > deadline:
            sys.exit("The run did not finish.")
        time.sleep(1)
    return json.loads(summary.read_bytes())["steps_per_second"]


def from_command_line(project: Path, seconds: int) -> float:
    shutil.rmtree(project / "runs", ignore_errors=True)
    command = [sys.executable, "-m", "gdgym", "train", SCENE, "--seconds", str(seconds)]
    subprocess.run(command, cwd=project, capture_output=True, check=True)
    return take_rate(project, seconds)


def from_panel(project: Path, seconds: int, debugger: bool) -> float:
    shutil.rmtree(project / "runs", ignore_errors=True)
    with Editor(find_godot(), project, project.with_name("home"), SCENE) as editor:
        editor.open_panel()
        editor.set_length(seconds, "seconds")
        editor.run(f'robot.part("Debugger").button_pressed = {str(debugger).lower()}')
        editor.click("Train")
        return take_rate(project, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="of each run")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, virtual_display() as display:
        os.environ["DISPLAY"] = display
        project = shutil.copytree(ROOT / "godot_project", Path(folder, "project"))
        import_if_needed(find_godot(), project)
        pairs = [
            (from_command_line(project, args.seconds), from_panel(project, args.seconds, False))
            for _ in range(args.rounds)
        ]
        through_play = from_panel(project, args.seconds, True)

    command_line, panel = (statistics.median(rates) for rates in zip(*pairs, strict=True))
    report = Report()
    report.figure("from the command line", f"{command_line:,.0f} steps/s")
    report.figure("from the panel", f"{panel:,.0f} steps/s")
    report.at_least("the panel's share of the command line's rate", panel / command_line, 0.9)
    report.at_least("through the Play button, thousands of steps/s", through_play / 1000, 5)
    report.finish()


if __name__ == "__main__":
    main()
