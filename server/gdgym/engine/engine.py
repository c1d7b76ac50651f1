"""A game that takes its decisions from this process."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from gdgym.bridge.connection import Connection
from gdgym.bridge.frames import Floats, Frame
from gdgym.bridge.listener import Listener
from gdgym.bridge.messages import Message
from gdgym.bridge.tally import Tally
from gdgym.engine import waiting
from gdgym.engine.game import Game
from gdgym.engine.launch import Launch
from gdgym.engine.process import QUIT_SECONDS, GameProcess
from gdgym.engine.progress import announce
from gdgym.errors import LinkError, NeedsDisplayError, SceneError, scene_error

DEFAULT_TIMEOUT = 60.0
POLL_SECONDS = 0.1


class Engine:
    """Starts `game` at once, and connects when first used. With no game, waits for the editor.

    The game stands still from when it sends a frame until `act` or `reset` answers it.
    """

    def __init__(
        self, game: Game | None, settings: Launch, port: int = 0, timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        self._timeout = timeout
        self._listener = Listener(port)
        self._settings: Launch = {
            **settings,
            "port": self._listener.port,
            "token": self._listener.token,
        }
        self._connection: Connection | None = None
        self._frame: Frame | None = None
        self._process: GameProcess | None = None
        self._game = game
        self._rendering = False
        self._has_begun = False
        self._running = ExitStack()
        try:
            self._start()
        except BaseException:
            self._listener.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def frame(self) -> Frame:
        """The frame that awaits an answer. Waits for it if need be."""
        while self._frame is None:
            try:
                with self._talking() as connection:
                    self._frame = connection.receive_frame()
                    self._has_begun = True
            except NeedsDisplayError as error:
                if self._has_begun or self._rendering or not self._game:
                    raise SceneError(
                        f"{error} Have a camera in the scene from its start."
                    ) from error
                self._stop()
                self._rendering = True
                self._start()
        return self._frame

    def act(self, actions: Sequence[Floats]) -> None:
        """Answers the frame, with one array for each of its blocks. Returns without waiting."""
        with self._talking() as connection:
            connection.send_actions(actions)
        self._frame = None

    def messages(self) -> list[Message]:
        """What the scene sent on the side channel before the frame that awaits an answer."""
        self.frame()
        with self._talking() as connection:
            return connection.messages

    def send(self, message: Message) -> None:
        """The scene hears it before the answer to its frame."""
        self.frame()
        with self._talking() as connection:
            connection.send_message(message)

    def reset(self, changes: Launch) -> None:
        """Starts the scene afresh. Equal seeds give equal runs."""
        self.frame()
        with self._talking() as connection:
            connection.reset(changes)
        self._frame = None

    def tally(self) -> Tally:
        """The counts up to the frame that awaits an answer."""
        self.frame()
        with self._talking() as connection:
            return connection.tally()

    def close(self) -> None:
        self._listener.close()
        self._stop()

    def _start(self) -> None:
        if self._game:
            running = self._game.running(self._settings, self._rendering)
            self._process = self._running.enter_context(running)

    def _stop(self) -> None:
        if self._connection:
            self._connection.channel.close()
            self._connection = None
        if self._process and self._frame is not None:
            self._process.wait(QUIT_SECONDS)  # It is listening, so it will quit in good order.
        self._running.close()

    @contextmanager
    def _talking(self) -> Iterator[Connection]:
        try:
            if self._connection is None:
                self._connection = self._await_game() if self._process else self._await_editor()
            yield self._connection
        except LinkError as error:
            if self._process is None:
                raise
            raise LinkError(f"{error}{self._process.describe_exit()}") from error

    def _await_game(self) -> Connection:
        assert self._process is not None
        deadline = time.monotonic() + self._timeout
        while (connection := self._listener.accept(POLL_SECONDS)) is None:
            ended = self._process.wait(0) is not None
            if self._process.error:
                raise scene_error(self._process.error)
            if ended:
                raise LinkError("The game ended before it connected.")
            if time.monotonic() > deadline:
                raise LinkError(
                    f"The game did not connect within {self._timeout:.0f} s. It connects when its "
                    "first RLAgent enters the scene: does it have one, and the gdgym addon?"
                )
        connection.channel.set_timeout(self._timeout)
        return connection

    def _await_editor(self) -> Connection:
        announce("Waiting for a game. Press Play in the Godot editor.")
        connection = None
        try:
            while connection is None:
                waiting.advertise({**self._settings, "unthrottle": True, "folder": str(Path.cwd())})
                connection = self._listener.accept(1.0)
        finally:
            waiting.withdraw()
        connection.channel.set_timeout(None)  # The debugger may pause it for any time.
        return connection
