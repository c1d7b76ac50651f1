"""Decides what Ctrl+C, a closed terminal and a request to terminate do."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


@contextmanager
def on_interrupt(react: Callable[[], object]) -> Iterator[None]:
    """Calls `react` for any of them. One that is ignored, as under nohup, stays ignored."""
    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
                previous[number] = signal.signal(number, lambda *_: react())
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def unwind() -> None:
    raise KeyboardInterrupt
