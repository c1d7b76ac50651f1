"""Has the real godot-rl start our scenes. Without it, the tests that import this are skipped."""

import shlex
import socket
import subprocess
from types import SimpleNamespace

import pytest

godot_env = pytest.importorskip("godot_rl.core.godot_env", reason="needs gdgym[godot-rl]")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def launcher(path, *command):
    """Stands in for an export, which is the only thing that godot-rl can start."""
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n', encoding="utf-8")
    path.chmod(0o755)
    return str(path)


class Games:
    """Keeps each game that godot-rl starts, even if it then fails, to read and to end it."""

    def __init__(self, monkeypatch, log):
        self.processes = []
        self.log = log

        def start(*arguments, **options):
            with log.open("wb") as file:
                self.processes.append(subprocess.Popen(*arguments, stderr=file, **options))
            return self.processes[-1]

        monkeypatch.setattr(godot_env, "subprocess", SimpleNamespace(Popen=start))
        monkeypatch.setattr(godot_env, "time", SimpleNamespace(sleep=lambda _: None))
        quiet = SimpleNamespace(register=lambda _: None, unregister=lambda _: None)
        monkeypatch.setattr(godot_env, "atexit", quiet)

    def errors(self, code):
        """Waits for the latest game to quit by itself with this code."""
        assert self.processes[-1].wait(60) == code, self.log.read_text(encoding="utf-8")
        printed = self.log.read_text(encoding="utf-8")
        assert "leaked" not in printed and "still in use" not in printed, printed
        return [line for line in printed.splitlines() if "ERROR" in line]


@pytest.fixture
def games(monkeypatch, tmp_path):
    started = Games(monkeypatch, tmp_path / "game.log")
    yield started
    for process in started.processes:
        process.kill()
        process.wait()
