"""Exports a project as its developer would, and runs the result with no server."""

import json
import os
import subprocess

import pytest

PRESET = """[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="{0}-template-release"
custom_template/debug="{0}-template-debug"
"""


def export(godot, project, game, kind="release"):
    if not godot.with_name(f"{godot.name}-template-{kind}").exists():
        pytest.skip("needs the export templates that gdgym installs on Debian")
    (project / "export_presets.cfg").write_text(PRESET.format(godot), encoding="utf-8")
    command = [godot, "--headless", "--path", project, f"--export-{kind}", "Linux", game]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return game


def launch(*command, after=(), **settings):
    return subprocess.Popen(
        [*command, "--headless", "--fixed-fps", "60", "--", *after],
        env=os.environ | {"GDGYM_LAUNCH": json.dumps(settings)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def output_of(*command, frames=5000, after=()):
    """Runs a game that quits by itself. Returns what it printed, and its errors."""
    with launch(*command, "--quit-after", str(frames), after=after) as game:
        lines = game.communicate(timeout=120)[0].splitlines()
    assert game.returncode == 0, lines
    assert not any("leaked" in line or "still in use" in line for line in lines), lines
    said = [json.loads(line[5:]) for line in lines if line.startswith("SAID ")]
    return said, [line for line in lines if "ERROR" in line]
