"""The main job, from a wheel, outside the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_trains_and_plays_without_writing_into_itself(tmp_path, godot):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    site = tmp_path / "site packagés"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    installed = {path: path.stat().st_mtime_ns for path in site.rglob("*")}
    assert site / "gdgym/bundled/models/ball_chase/ball_chase.onnx" in installed
    assert not any(".godot" in path.parts for path in installed)

    variables = {"PYTHONPATH": site, "GDGYM_CACHE": tmp_path / "cache", "GODOT": godot}
    environment = os.environ | {name: str(value) for name, value in variables.items()}

    def run(*arguments):
        command = [sys.executable, "-B", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment)

    assert b"site packag" in run("-c", "import gdgym; print(ascii(gdgym.__file__))")
    assert json.loads(run("-m", "gdgym", "train", "ball_chase", "--steps", "9k", "--json"))["steps"]
    score = json.loads(run("-m", "gdgym", "eval", "ball_chase", "--steps", "1000", "--json"))
    assert score["stats"]["fruit"] > 70
    assert {path: path.stat().st_mtime_ns for path in site.rglob("*")} == installed
