"""A run ends with a model, whatever happens to its engines, its process or its disk."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from gdgym.engine.process import LOGGED_LINES, MAX_LOG_FILE
from gdgym.runs import config
from trainers import Trainer, saved_state
from waits import wait_until

QUICK = {"decision_period": 1, "settle_ticks": 0, "count": 64}
KILLS = int(os.environ.get("GDGYM_TEST_KILLS", 4))
posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def at_tick(tick, statement):
    return f"""
        func _act(_action):
            if Engine.get_physics_frames() == {tick}:
                {statement}
    """


@pytest.mark.parametrize("fault", ["OS.kill(OS.get_process_id())", "while true: pass"])
def test_a_failed_engine_is_restarted(project, cli, monkeypatch, fault):
    monkeypatch.setattr(config, "FREEZE_TIMEOUT", 2.0)
    scene = project.agents(at_tick(200, f'print("going down")\n{" " * 16}{fault}'), **QUICK)
    outcome = cli("train", scene, "--engines", 1, "--steps", "20k", "--out", "o", "--json")
    assert outcome.json["steps"] >= 20_000 and not outcome.json["interrupted"]
    assert outcome.json["engine_restarts"] == outcome.err.count("Restarting an engine") >= 1
    assert saved_state("o").engine_restarts == outcome.json["engine_restarts"]
    assert "going down" in Path("o/engine_logs/engine_1.log").read_text()


def test_an_engine_that_keeps_failing_stops_the_run(project, cli):
    script = at_tick(20, f'print("going down")\n{" " * 16}OS.kill(OS.get_process_id())')
    error = cli("train", project.agents(script, **QUICK), "--engines", 1, "--out", "o").error
    assert "failed 5 times in a row" in error and "going down" in error
    assert "The training so far is in o" in error and saved_state("o").steps > 2000


@pytest.mark.parametrize(
    ("later", "words"),
    [
        ("[NAN]", "NaN"),
        ("[INF]", "infinite"),
        ("[1.0, 2.0]", "size"),
        ("get_node_or_null('nobody').position", ".gd:"),
    ],
)
def test_a_late_mistake_is_named_and_the_work_kept(project, cli, later, words):
    script = f"""
        func _observe():
            return [randf()] if Engine.get_physics_frames() < 120 else {later}
    """
    error = cli("train", project.agents(script, **QUICK), "--engines", 1, "--out", "o").error
    assert words in error and ("Hero" in error or "res://" in error)
    assert saved_state("o").steps > 4000


def test_an_early_mistake_leaves_the_folder_free(project, cli):
    scene = project.agents(at_tick(10, 'print("hello")\n' + " " * 16 + "add_reward(NAN)"), **QUICK)
    assert "NaN" in cli("train", scene, "--engines", 1, "--out", "o").error
    assert not Path("o").exists()


def test_agents_come_and_go_and_act_by_an_accented_name(project, cli):
    script = """
        func _declare_actions(actions):
            actions.continuous(&"déplacer")
        func _act(action):
            add_reward(signf(action.value(&"déplacer")))
            end_episode()
            if randf() < 0.02:
                add_sibling.call_deferred(duplicate())
                queue_free()
    """
    scene = project.agents(script, **QUICK)
    options = ["--seed", 1, "--steps", "20k", "--engines", 1, "--out", "my runs/é"]
    assert cli("train", scene, *options).code == 0
    model = ["--model", "my runs/é/hero.onnx", "--in-engine"]
    assert cli("eval", scene, *model, "--steps", 2000, "--json").json["mean_return"] > 0.9


def test_a_port_in_use_leaves_no_engine(project, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = cli("train", project.agents(), "--engines", 2, "--port", port - 1).error
    assert "is in use" in error and "--port" in error


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_saves(project, cli, name):
    with Trainer(project.agents(**QUICK), "--engines", 1, "--seconds", 200) as trainer:
        trainer.wait_for_steps()
        trainer.process.send_signal(getattr(signal, name))
        summary = trainer.result()
    assert summary["interrupted"] and saved_state("o").steps == summary["steps"] > 0


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_stuck_engine_neither_holds_up_nor_outlives_its_trainer(project, cli, name):
    stuck = Path("stuck").absolute()
    script = at_tick(
        120, f'FileAccess.open("{stuck}", FileAccess.WRITE)\n{" " * 16}while true: pass'
    )
    with Trainer(project.agents(script, **QUICK), "--engines", 1, "--timeout", 1000) as trainer:
        wait_until(stuck.exists, 120)
        trainer.process.send_signal(getattr(signal, name))
        trainer.result()
    assert saved_state("o").steps > (4000 if name == "SIGTERM" else -1)


@posix
@pytest.mark.timeout(300 + 60 * KILLS)
def test_kills_at_random_moments(cli):
    """One run, resumed after each kill of its trainer. Most kills come while it is busy saving."""
    chance, kills = random.Random(0), iter(range(KILLS))
    options = ["ball_chase", "--editor", "--engines", 2, "--arenas", 16, "--seconds", 1e5]
    number = next(kills)
    while number is not None:
        first = saved_state("o").steps if number else 0
        with Trainer(*options, *(["--resume"] if number else [])) as trainer:
            written = trainer.progress.get("seconds")
            wait_until(lambda: trainer.progress.get("seconds", written) != written, 120)  # noqa: B023
            while True:
                let_it_run(trainer, chance, long=number % 10 == 9)
                is_trainer = number % 2 == 1 or number == KILLS - 1
                number = next(kills, None)
                if is_trainer:
                    break
                steps = trainer.progress["steps"]
                victim = chance.choice(trainer.engines())
                victim.send_signal(signal.SIGSTOP if number % 10 == 5 else signal.SIGKILL)
                wait_until(lambda: len({*trainer.engines()} - {victim}) == 2, 30)  # noqa: B023
                trainer.wait_for_steps(steps + 5000)
            trainer.process.kill()
            trainer.result()
            state = saved_state("o")
            assert state.steps >= first and trainer.progress["seconds"] - state.seconds < 60
    assert cli("eval", "ball_chase", "--model", "o/ball_chase.onnx", "--steps", 100).code == 0


def let_it_run(trainer, chance, long):
    end = time.monotonic() + (chance.uniform(20, 80) if long else chance.uniform(0, 2))
    while time.monotonic() < end:
        if not long:
            trainer.process.stdin.write(b"save\n")
        time.sleep(0.02)


def can_mount():
    command = ["unshare", "-m", "mount", "-t", "tmpfs", "none", "/mnt"]
    return sys.platform == "linux" and subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.skipif(not can_mount(), reason="needs a mount namespace, for a small disk")
def test_a_full_disk_keeps_the_last_save(project, cli, tmp_path):
    scene, disk = project.agents(**QUICK), tmp_path / "disk"
    disk.mkdir()
    script = 'mount -t tmpfs -o size=4m none "$0" && echo && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-m", "sh", "-c", script, disk], **pipes) as holder:
        holder.stdout.readline()
        out = Path(f"/proc/{holder.pid}/root{disk}/o")
        assert cli("train", scene, "--engines", 1, "--steps", 5000, "--out", out).code == 0
        model = (out / "hero.onnx").read_bytes()
        with Trainer(scene, "--resume", "--seconds", 200, out=out) as trainer:
            trainer.wait_for_steps(6000)
            # Replacing a file frees its space, so one filling may not be enough.
            with (out.parent / "filler").open("wb", buffering=0) as filler:
                while trainer.process.poll() is None:
                    with suppress(OSError):
                        filler.write(bytes(1 << 20))
                    time.sleep(0.01)
            error = trainer.result()["error"]
        assert "No space left on device. Free some space." in error and "--resume" in error
        assert (out / "hero.onnx").read_bytes() == model and saved_state(out).steps > 0
        (out.parent / "filler").unlink()
        assert cli("train", scene, "--resume", "--steps", 9000, "--out", out).code == 0


@posix
def test_what_an_engine_prints_is_bounded(project, start):
    engine = start(project.agents('func _act(_action):\n    print("x".repeat(1000))', **QUICK))
    for _ in range(10 * MAX_LOG_FILE // 64_000):
        engine.act([[[0.0]] * block.deciding for block in engine.frame()])
    engine.frame()
    (command,) = (c.cmdline() for c in psutil.Process().children() if "godot" in c.name().lower())
    log = Path(command[command.index("--log-file") + 1])
    assert log.stat().st_blocks * 512 < 2 * MAX_LOG_FILE
    assert len(engine.output()) == LOGGED_LINES
    engine.close()
    assert not log.exists()
