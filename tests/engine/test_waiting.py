"""A game that was started by someone else finds the waiting server."""

import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.engine.waiting import waiting_file
from scenes import play


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
def test_a_plainly_started_game_is_trained(project, godot, tmp_path, monkeypatch):
    scene = project.agents("func _observe():\n    return [get_physics_process_delta_time() * 60]")
    prepare_game(str(scene), godot)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ThreadPoolExecutor() as pool, Engine(None, {}, port) as engine:
        frames = pool.submit(play, engine, 1000)
        while not waiting_file().exists():
            time.sleep(0.05)
        assert os.stat(waiting_file()).st_mode & 0o077 == 0  # noqa: PTH116
        with socket.create_connection(("127.0.0.1", port)) as stray:
            stray.sendall(b"GET / HTTP/1.1\r\n\r\n")
        game = subprocess.Popen([godot, "--headless", "--path", project.folder, scene.name])
        assert frames.result(60)[-1].observations[0].item() == 1.0
    assert game.wait(10) == 0
    assert not waiting_file().exists()
