"""Length-prefixed messages over a socket."""

import contextlib
import socket
import struct

from gdgym.errors import ClosedError, LinkError, SilenceError

MAX_MESSAGE_BYTES = 256 << 20
CLOSED = "The game closed the connection."
_LENGTH = struct.Struct("<I")


class Channel:
    """Sends and receives whole messages. Every failure is a `LinkError`."""

    def __init__(self, peer: socket.socket, timeout: float | None) -> None:
        self._socket = peer
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.set_timeout(timeout)

    def set_timeout(self, seconds: float | None) -> None:
        with contextlib.suppress(OSError):  # Closed, which the next call will say.
            self._socket.settimeout(seconds)

    def send(self, message: bytes) -> None:
        try:
            self._socket.sendall(_LENGTH.pack(len(message)) + message)
        except OSError as error:
            raise self._failure(error) from error

    def receive(self, limit: int = MAX_MESSAGE_BYTES) -> bytearray:
        (size,) = _LENGTH.unpack(self._read(_LENGTH.size, started=False))
        if size > limit:
            raise LinkError(
                f"The game sent a message of {size:,} bytes, and the limit is {limit:,}. "
                "Use fewer arenas or smaller observations."
            )
        return self._read(size, started=True)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # Already disconnected.
            self._socket.shutdown(socket.SHUT_RDWR)  # Wakes a thread that is reading.
        self._socket.close()

    def _read(self, size: int, started: bool) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            try:
                count = self._socket.recv_into(rest)
            except OSError as error:
                raise self._failure(error) from error
            if count == 0 and (started or len(rest) < size):
                raise LinkError(
                    f"A message from the game was cut off after {size - len(rest):,} of "
                    f"{size:,} bytes."
                )
            if count == 0:
                raise ClosedError(CLOSED)
            rest = rest[count:]
        return data

    def _failure(self, error: OSError) -> LinkError:
        if isinstance(error, TimeoutError):
            return SilenceError("The game did not answer in time.")
        return ClosedError(CLOSED)
