"""Takes orders from the editor's panel, on standard input. Windows has no signal to send."""

import _thread
import io
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Iterator

# With the editor gone, nobody is left to ask a second time.
GRACE_SECONDS = 10.0

save_requested = threading.Event()


def obey_editor() -> None:
    """The line `stop` and the closing of the pipe act as Ctrl+C does. `save` sets the event."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On Windows, loading a library can hang while a thread is reading standard input itself.
    pipe = io.FileIO(os.dup(0))
    with io.FileIO(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    threading.Thread(target=_listen, args=[pipe], daemon=True).start()


def _listen(pipe: io.FileIO) -> None:
    stopping = False
    for line in _orders(pipe):
        if line.strip() == b"save":
            save_requested.set()
        elif line.strip() == b"stop":
            stopping = True
            _interrupt()
    if not stopping:
        _interrupt()
    time.sleep(GRACE_SECONDS)
    _interrupt()


def _orders(pipe: io.FileIO) -> Iterator[bytes]:
    """Ends with the editor too: except on Windows, a game that it plays holds the pipe open."""
    editor = os.getppid()
    while os.getppid() == editor:
        if sys.platform == "win32" or select.select([pipe], [], [], 0.5)[0]:
            if not (line := pipe.readline()):
                return
            yield line


def _interrupt() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:  # A real signal also ends a wait on a socket.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
