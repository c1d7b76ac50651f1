"""Who is served on a port, and who is not."""

import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from gdgym.bridge.listener import MAX_GREETINGS
from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from scenes import play


def test_strays_neither_delay_nor_disturb_the_game(project, godot):
    game = prepare_game(str(project.agents()), godot)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    hello = b'\x01\0\0\0{"protocol": 1, "token": "guess"}'
    words = [
        b"",
        b"GET / HTTP/1.1\r\n\r\n",
        b"\x10\0\0\0ab",
        len(hello).to_bytes(4, "little") + hello,
    ]
    with ExitStack() as stack:
        # Greeted in turn, the silent ones would take far longer than this.
        engine = stack.enter_context(Engine(game, {}, address[1], timeout=30))
        for index in range(MAX_GREETINGS + 20):
            stack.enter_context(socket.create_connection(address)).sendall(words[index % 4])
        assert len(play(engine, 10)) == 10
        stack.enter_context(socket.create_connection(address)).sendall(words[1])
        assert len(play(engine, 10)) == 10


@pytest.mark.skipif(sys.platform == "darwin", reason="may not read a process's environment")
def test_the_token_is_in_no_command_line_or_log(project, start):
    engine = start(project.agents())
    play(engine, 10)
    children = psutil.Process().children()
    (launch,) = filter(None, (child.environ().get("GDGYM_LAUNCH") for child in children))
    token = launch.partition('"token": "')[2][:32]
    assert len(token) == 32
    assert token not in str([*(child.cmdline() for child in children), engine.output()])


@pytest.mark.parametrize("token", ["", "short"])
def test_listening_beyond_loopback_needs_a_token(cli, monkeypatch, token):
    monkeypatch.setenv("GDGYM_TOKEN", token)
    assert "needs a token" in cli("train", "--host", "0.0.0.0", "--out", "o").error
    assert not Path("o").exists()
