"""An engine that is started again when it crashes or freezes."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from gdgym.bridge.frames import Frame
from gdgym.bridge.tally import Tally
from gdgym.engine.engine import Engine
from gdgym.engine.game import Game
from gdgym.engine.launch import Launch
from gdgym.engine.process import LOGGED_LINES
from gdgym.engine.progress import announce
from gdgym.errors import LinkError

MAX_FAILURES = 5
"""In a row: an engine that played for `HEALTHY_SECONDS` starts the count again."""
HEALTHY_SECONDS = 5.0

Answer = TypeVar("Answer")


class RestartingEngine(Engine):
    """`restarts` tells a caller that the scene began afresh, with no end reported for its agents.

    A game that never got to its first frame, or that reports a mistake of its own, is not retried.
    """

    def __init__(
        self, game: Game, settings: Launch, port: int, timeout: float, freeze_timeout: float
    ) -> None:
        self._failures = 0
        self._playing_since: float | None = None
        self._earlier_lines: deque[str] = deque(maxlen=LOGGED_LINES)
        self._changing = threading.Lock()  # Another thread may close it during a restart.
        self._closed = False
        super().__init__(game, settings, port, timeout, freeze_timeout)

    def frame(self) -> Frame:
        return self._frame or self._persist(super().frame)

    def tally(self) -> Tally:
        return self._persist(super().tally)

    def output(self) -> list[str]:
        return [*self._earlier_lines.copy(), *super().output()][-LOGGED_LINES:]

    def close(self) -> None:
        with self._changing:
            self._closed = True
            super().close()

    def _start_again(self) -> None:
        with self._changing:
            if self._closed:
                raise LinkError("The engine has been closed.")
            super()._start_again()

    def _persist(self, ask: Callable[[], Answer]) -> Answer:
        while True:
            try:
                answer = ask()
            except LinkError as error:
                self._restart(error)
            else:
                self._playing_since = self._playing_since or time.monotonic()
                return answer

    def _restart(self, error: LinkError) -> None:
        with self._changing:
            if self._closed or not self._has_begun or self._failures >= MAX_FAILURES:
                raise error
            if self._playing_since and self._asked_at - self._playing_since > HEALTHY_SECONDS:
                self._failures = 0
            self._failures += 1
            cause = str(error).partition("\n")[0]
            self._earlier_lines += [*super().output(), f"gdgym: {cause}"]
            self._frame = self._playing_since = None
            self._stop()
            if self._failures >= MAX_FAILURES:
                raise LinkError(f"An engine failed {MAX_FAILURES} times in a row. {error}")
            announce(f"Restarting an engine. {cause}")
            self.restarts += 1
            # Or it would play the same episodes again, and perhaps into the same crash.
            self._settings["seed"] = self._settings.get("seed", 0) + 1
            self._start()
