"""`gdgym train` as a process of its own, for tests that do things to it."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from gdgym.learn.model_file import ModelFile
from gdgym.runs.checkpoint import Checkpoint
from waits import wait_until


class Trainer:
    def __init__(self, *arguments, out="o", prefix=(), variables=None):
        self.folder = Path(out)
        self._mark = uuid.uuid4().hex
        self._log = Path(f"{self._mark}.log")
        command = [sys.executable, "-m", "gdgym", "train", *arguments, "--out", out, "--json"]
        with self._log.open("wb") as log:
            self.process = psutil.Popen(
                [*prefix, *map(str, command)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                env=os.environ | {"TEST_MARK": self._mark} | (variables or {}),
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.communicate()

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    @property
    def progress(self):
        path = self.folder / "progress.json"
        return json.loads(path.read_bytes()) if path.exists() else {"steps": 0}

    def wait_for_steps(self, beyond=0):
        def has_more():
            assert self.process.poll() is None, self.log
            return self.progress["steps"] > beyond

        wait_until(has_more, 120)

    def processes(self):
        """Itself and all that descends from it, even after its end."""
        found = psutil.process_iter(["environ"])
        return [p for p in found if (p.info["environ"] or {}).get("TEST_MARK") == self._mark]

    def engines(self):
        found = []
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                found += [process] if "--no-header" in process.cmdline() else []
        return found

    def result(self):
        """What it printed, once it has ended and left nothing running."""
        self.process.wait(120)
        printed = self.process.stdout.read()
        wait_until(lambda: not self.processes(), 20)
        assert "Traceback" not in self.log
        return json.loads(printed) if printed else None


def saved_state(folder):
    """Once the checkpoint, and the model of each of its behaviours, have been seen to open."""
    state = Checkpoint.load(Path(folder, "checkpoint.safetensors")).state
    assert state.behaviors
    for spec in state.behaviors:
        assert ModelFile.open(Path(folder, f"{spec.name}.onnx")).card.behavior.fits(spec)
    return state
