"""What an RLCrowd costs in each frame of a release export, on 64 x 64 at five steps a second.

A wall moves ten times a second, and each unit gets a new goal as it arrives.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from report import Report

from gdgym.engine.addon import install_addon
from gdgym.engine.find import find_godot
from gdgym.engine.importing import import_if_needed

SETTINGS = 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n'
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://crowd_node.gd" id="script"]
[node name="Main" type="TileMapLayer"]
script = ExtResource("script")
"""
PRESET = """[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="{}"
"""


def export_game(folder: Path) -> Path:
    godot, project, game = find_godot(), folder / "project", folder / "game.x86_64"
    template = godot.with_name(f"{godot.name}-template-release")
    project.mkdir()
    shutil.copy(Path(__file__).with_suffix(".gd"), project)
    (project / "project.godot").write_text(SETTINGS)
    (project / "main.tscn").write_text(SCENE)
    # With no path, Godot uses its official template.
    (project / "export_presets.cfg").write_text(
        PRESET.format(template if template.exists() else "")
    )
    install_addon(project)
    import_if_needed(godot, project)
    command = [godot, "--headless", "--path", project, "--export-release", "Linux", game]
    subprocess.run(command, check=True, capture_output=True)
    return game


def measure(report: Report, game: Path, units: int, seconds: float, policy: str) -> None:
    command = [game, "--headless", "--no-header", "--", str(units), str(seconds), policy]
    run = json.loads(subprocess.check_output(command, timeout=seconds + 60))
    frames = np.array(run["frame_usec"]) / 1000
    name = f"{units:,} units, {policy}:"
    report.figure(f"{name} adding them all", f"{run['adding_usec'] / 1000:.1f} ms")
    report.at_most(f"{name} worst frame, ms", frames.max(), 8, required=units == 256)
    report.figure(f"{name} 99th percentile", f"{np.percentile(frames, 99):.1f} ms")
    report.figure(f"{name} mean frame", f"{frames.mean():.1f} ms")
    report.at_least(f"{name} steps a second", run["steps_per_second"], 4.9)
    if run["wanted"]:
        report.figure(f"{name} wanted decisions made", f"{run['made'] / run['wanted']:.0%}")
    report.figure(f"{name} arrivals", str(run["arrivals"]))
    report.at_most(f"{name} collisions and steps into walls", run["faults"], 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="the length of each run")
    seconds = parser.parse_args().seconds
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        game = export_game(Path(folder))
        for units in (256, 1024):
            for policy in ("model", "shield"):
                measure(report, game, units, seconds, policy)
    report.finish()


if __name__ == "__main__":
    main()
