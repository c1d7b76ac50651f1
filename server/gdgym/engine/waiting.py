"""Waits for a game to connect: one that we started, or one from an editor on any machine."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gdgym.bridge.listener import LOOPBACK, Link, Listener
from gdgym.engine import godot_rl
from gdgym.engine.launch import Launch
from gdgym.engine.process import GameProcess
from gdgym.engine.progress import announce
from gdgym.errors import GdgymError, LinkError, scene_error

TOKEN_VARIABLE = "GDGYM_TOKEN"
MIN_TOKEN_LENGTH = 16
POLL_SECONDS = 0.1
NOT_CONNECTED = (
    "It connects when its first RLAgent enters the scene: does it have one, and the gdgym addon?"
)


def listen(port: int, host: str) -> Listener:
    """Beyond loopback, the user has to give the editor the token, and so has to choose it."""
    if host == LOOPBACK:
        return Listener(port)
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if len(token) < MIN_TOKEN_LENGTH:
        raise GdgymError(
            f"Listening on {host} needs a token. Set the variable {TOKEN_VARIABLE} to "
            f"{MIN_TOKEN_LENGTH} or more random characters, and put the same in the editor's "
            "setting gdgym/server/token."
        )
    return Listener(port, host, token)


def await_start(
    listener: Listener, process: GameProcess, timeout: float, meanwhile: Callable[[], None]
) -> Link:
    deadline = time.monotonic() + timeout
    while (connection := listener.accept(POLL_SECONDS)) is None:
        ended = process.wait(0) is not None
        meanwhile()
        if process.error and not listener.expects_godot_rl:
            raise scene_error(process.error)
        if ended:
            raise LinkError("The game ended before it connected.")
        if time.monotonic() > deadline:
            advice = godot_rl.NOT_CONNECTED if listener.expects_godot_rl else NOT_CONNECTED
            raise LinkError(f"The game did not connect within {timeout:.0f} s. {advice}")
    return connection


def await_play(listener: Listener, settings: Launch) -> Link:
    """An editor on this machine finds the server by a file, and one elsewhere by its settings."""
    listener.offer = offer = settings | Launch(unthrottle=True)
    local = offer | Launch(port=listener.port, token=listener.token, folder=str(Path.cwd()))
    is_local = listener.host == LOOPBACK
    try:
        if is_local:
            _advertise(local)
        announce(f"Waiting for a game on port {listener.port}. Press Play in the Godot editor.")
        while not (connection := listener.accept(1.0)):
            if is_local:
                with suppress(PermissionError):  # On Windows, while the editor is reading it.
                    _advertise(local)
    finally:
        if is_local:
            waiting_file().unlink(missing_ok=True)
    listener.close()  # So that a second Play just runs the game.
    connection.channel.set_timeout(None)  # The debugger may pause it for any time.
    return connection


def waiting_file() -> Path:
    """Below Godot's `OS.get_cache_dir()`, which the addon can work out too."""
    if sys.platform == "win32":
        base = Path(os.environ["LOCALAPPDATA"])
    elif sys.platform == "darwin":
        base = Path.home() / "Library/Caches"
    else:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return base / "gdgym" / "waiting.json"


def _advertise(settings: Launch) -> None:
    """Writes the file, readable by this user alone. Games ignore it once it is 5 s old."""
    path = waiting_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        json.dump(settings, draft)
    Path(draft.name).replace(path)
