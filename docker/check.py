"""Builds the image, and trains through its own entry point as a user that it has never heard of.

Run it on Linux, from a checkout with the `dev` extra installed.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from builders import ROOT, Buildah, Docker

from gdgym.engine.addon import install_addon

UID = os.getuid() or 54321
PATIENCE = 600
SHORT = ("--steps", "300", "--engines", "1", "--json")
# The image has no export template, so a container of its own fetches one.
EXPORT = f"""
apt-get update && apt-get install -y --no-install-recommends godot-template-debug
cp -r /game /tmp/game
godot --headless --path /tmp/game --export-debug Linux /runs/exported.x86_64
chown {UID} /runs/exported.*
"""


class Check:
    def __init__(self, builder: Buildah | Docker, scratch: Path) -> None:
        self._builder = builder
        self._runs, self._game = scratch / "my runs", scratch / "mon jeu préféré"
        self._runs.mkdir()
        os.chown(self._runs, UID, -1)
        shutil.copytree(ROOT / "docker/check_game", self._game)
        install_addon(self._game)

    def stopping_saves(self) -> None:
        progress = self._runs / "ball_chase/progress.json"
        with self._started("train", "ball_chase", "--steps", "1000M", "--json") as container:
            deadline = time.monotonic() + PATIENCE
            while not (progress.exists() and json.loads(progress.read_bytes())["steps"]):
                assert container.poll() is None, container.communicate()
                assert time.monotonic() < deadline, "Training did not begin."
                time.sleep(0.2)
            inside = container.children(recursive=True)
            asked = time.monotonic()
            self._builder.stop(container)
            out, errors = container.communicate(timeout=PATIENCE)
        print(f"  It stopped in {time.monotonic() - asked:.1f} s.")
        assert container.returncode == 0, errors
        assert not [process for process in inside if process.is_running()]
        summary = json.loads(out)
        assert summary["interrupted"]
        assert json.loads(progress.read_bytes())["saved_steps"] == summary["steps"] > 0
        self._require_model("ball_chase")
        model = "/runs/ball_chase/ball_chase.onnx"
        self._run("eval", "ball_chase", "--model", model, "--steps", "500", "--in-engine")

    def a_read_only_project_trains(self) -> None:
        self._run("train", "/game", *SHORT)
        self._require_model("game")

    def a_camera_scene_trains(self) -> None:
        self._run("train", "/game/camera.tscn", *SHORT)
        self._require_model("camera")
        curves = json.loads((self._runs / "camera/progress.json").read_bytes())["curves"]
        assert curves["per 1,000 steps/saw_white"][-1][1] > 0

    def an_export_trains(self) -> None:
        self._run("-ec", EXPORT, program="sh", user=0)
        self._run("train", "/runs/exported.x86_64", *SHORT)
        self._require_model("exported")

    def another_users_folder_is_refused(self) -> None:
        with self._started("train", "ball_chase", user=UID + 1) as container:
            errors = container.communicate(timeout=PATIENCE)[1]
        assert container.returncode == 1 and "--user" in errors, errors

    def _require_model(self, run: str) -> None:
        assert any((self._runs / run).glob("*.onnx"))
        assert {path.stat().st_uid for path in self._runs.rglob("*")} == {UID}

    def _run(self, *arguments: str, program: str | None = None, user: int = UID) -> str:
        with self._started(*arguments, program=program, user=user) as container:
            out, errors = container.communicate(timeout=PATIENCE)
        assert container.returncode == 0, out + errors
        return str(out)

    @contextmanager
    def _started(
        self, *arguments: str, program: str | None = None, user: int = UID
    ) -> Iterator[psutil.Popen]:
        mounts = ["-v", f"{self._runs}:/runs", "-v", f"{self._game}:/game:ro"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with (
            self._builder.container(["--user", f"{user}:{user}", *mounts], program) as command,
            psutil.Popen([*command, *arguments], text=True, **pipes) as container,
        ):
            try:
                yield container
            finally:
                if container.poll() is None:
                    container.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docker", action="store_true", help="use Docker, in place of buildah")
    builder = Docker() if parser.parse_args().docker else Buildah()
    with tempfile.TemporaryDirectory() as scratch:
        builder.build(Path(scratch))
        check = Check(builder, Path(scratch))
        for step in (
            check.stopping_saves,
            check.a_read_only_project_trains,
            check.a_camera_scene_trains,
            check.an_export_trains,
            check.another_users_folder_is_refused,
        ):
            print(f"Checking that {step.__name__.replace('_', ' ')}...", flush=True)
            step()
    print("All is well.")


if __name__ == "__main__":
    main()
