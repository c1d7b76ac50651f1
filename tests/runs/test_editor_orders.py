"""A run as the editor's panel starts it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from waits import wait_until


@pytest.mark.parametrize("ending", ["stop", "closed pipes"])
def test_a_run_is_followed_saved_and_stopped(project, cli, ending):
    scene = project.agents("func _step_reward():\n    return 2.0", 64, max_episode_ticks=32)
    assert cli("check", scene).code == 0  # Imports it, as the editor would have.
    command = [sys.executable, "-m", "gdgym", "train", scene, "--out", "o", "--seconds", "200"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)

    def progress():
        path = Path("o/progress.json")
        return json.loads(path.read_bytes()) if path.exists() else {}

    with subprocess.Popen([*command, "--editor", "--json"], bufsize=0, **pipes) as trainer:
        seen = wait_until(lambda: progress().get("curves") and progress())
        assert seen["game"] == f"res://{scene.name}" and not seen["finished"]
        assert seen["seconds"] + seen["seconds_left"] == pytest.approx(200)
        assert seen["behaviors"]["hero"]["mean_return"] == 8
        assert seen["behaviors"]["hero"]["mean_length"] == 4
        trainer.stdin.write(b"save\n")
        wait_until(lambda: (progress()["saved_steps"] or 0) >= seen["steps"], 30)
        if ending == "stop":
            trainer.stdin.write(b"stop\r\n")
            assert json.loads(trainer.stdout.read())["interrupted"]
        else:
            for pipe in (trainer.stdout, trainer.stderr, trainer.stdin):
                pipe.close()
        trainer.wait(60)
    last = progress()
    assert last["finished"] and last["saved_steps"] == last["steps"]
    assert last["behaviors"]["hero"]["steps"] == last["steps"]
