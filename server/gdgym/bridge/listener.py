"""Waits on loopback for one game to connect."""

import secrets
import socket

from gdgym.bridge.channel import Channel
from gdgym.bridge.connection import PROTOCOL, Connection
from gdgym.errors import GdgymError, LinkError

HOST = "127.0.0.1"
HELLO_SECONDS = 5.0


class Listener:
    """A port, and the token that the game must present on it. Port 0 picks a free one."""

    def __init__(self, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise GdgymError(
                f"Port {port} is in use or not allowed. Choose another with --port, or leave "
                "--port out to get a free one."
            ) from error
        self.port: int = self._socket.getsockname()[1]
        self.token = secrets.token_hex(16)

    def accept(self, wait: float) -> Connection | None:
        """Returns None if nobody came within `wait` seconds, or if it was not the game."""
        self._socket.settimeout(wait)
        try:
            peer, _ = self._socket.accept()
        except TimeoutError:
            return None
        connection = Connection(Channel(peer, HELLO_SECONDS))
        try:
            hello = connection.greet()
        except LinkError:
            hello = None
        if hello is None or not secrets.compare_digest(hello.token.encode(), self.token.encode()):
            peer.close()
            return None
        if hello.protocol != PROTOCOL:
            peer.close()
            raise GdgymError(
                f"The game's addon speaks protocol {hello.protocol}, and this gdgym speaks "
                f"{PROTOCOL}. Run `gdgym init` on the project, and export again if it is exported."
            )
        return connection

    def close(self) -> None:
        self._socket.close()
