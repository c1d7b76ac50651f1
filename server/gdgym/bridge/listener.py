"""Waits for a game to connect, and turns everyone else away."""

import queue
import secrets
import socket
import threading
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gdgym.bridge.channel import Channel
from gdgym.bridge.connection import PROTOCOL, Connection, Hello, greet
from gdgym.bridge.godot_rl.connection import GodotRlConnection
from gdgym.errors import GdgymError, LinkError

LOOPBACK = "127.0.0.1"
HELLO_SECONDS = 5.0
MAX_GREETINGS = 64
"""Callers that have yet to say who they are. Past this, the oldest is dropped."""
POLL_SECONDS = 0.005

Link = Connection | GodotRlConnection


class Listener:
    """A port, and the token that the game must present on it. Port 0 picks a free one."""

    def __init__(self, port: int = 0, host: str = LOOPBACK, token: str | None = None) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            where = "" if host == LOOPBACK else f", or {host} is not an address of this machine"
            raise GdgymError(
                f"Port {port} is in use or not allowed{where}. Choose another with --port, or "
                "leave --port out to get a free one."
            ) from error
        self._socket.settimeout(POLL_SECONDS)
        self.host = host
        self.port: int = self._socket.getsockname()[1]
        self.token = token or secrets.token_hex(16)
        self.offer: Mapping[str, Any] = {}
        """The launch settings, for an editor that asks before it starts the game."""
        self.expects_godot_rl = False
        """Such a game can present no token, so even then it is served only on loopback."""
        self._callers: deque[Channel] = deque()
        self._arrived: queue.SimpleQueue[tuple[Link, int]] = queue.SimpleQueue()

    def accept(self, wait: float) -> Link | None:
        """Returns None if the game did not come within `wait` seconds."""
        deadline = time.monotonic() + wait
        while self._arrived.empty():
            if time.monotonic() > deadline:
                return None
            try:
                self._admit(Channel(self._socket.accept()[0], HELLO_SECONDS))
            except TimeoutError:
                pass
            except OSError:  # The caller left at once, or another thread has closed the port.
                time.sleep(POLL_SECONDS)
        connection, protocol = self._arrived.get()
        if protocol != PROTOCOL:
            connection.close()
            raise GdgymError(
                f"The game's addon speaks protocol {protocol}, and this gdgym speaks "
                f"{PROTOCOL}. Run `gdgym init` on the project, and export again if it is exported."
            )
        return connection

    def close(self) -> None:
        self._socket.close()
        for channel in self._callers.copy():
            channel.close()
        while not self._arrived.empty():
            self._arrived.get()[0].close()

    def _admit(self, channel: Channel) -> None:
        """Each is greeted on a thread of its own, so that a silent one holds nobody up."""
        self._callers.append(channel)
        if len(self._callers) > MAX_GREETINGS:
            with suppress(IndexError):
                self._callers.popleft().close()
        threading.Thread(target=self._greet, args=[channel], daemon=True).start()

    def _greet(self, channel: Channel) -> None:
        game: tuple[Link, int] | None = None
        with suppress(LinkError):
            hello = greet(channel)
            if not isinstance(hello, Hello):
                if self.expects_godot_rl and self.host == LOOPBACK:
                    game = GodotRlConnection(channel, hello), PROTOCOL
            elif secrets.compare_digest(hello.token.encode(), self.token.encode()):
                if hello.asking:
                    Connection(channel).send_settings(self.offer)
                else:
                    game = Connection(channel), hello.protocol
        with suppress(ValueError):  # It was dropped.
            self._callers.remove(channel)
        if game:
            self._arrived.put(game)
        else:
            channel.close()
