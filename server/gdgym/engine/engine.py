"""A game that takes its decisions from this process."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Self

from gdgym.bridge.frames import Floats, Frame
from gdgym.bridge.godot_rl.connection import GodotRlConnection
from gdgym.bridge.listener import LOOPBACK, Link
from gdgym.bridge.messages import Message
from gdgym.bridge.tally import Tally
from gdgym.engine import waiting
from gdgym.engine.game import Game
from gdgym.engine.launch import Launch
from gdgym.engine.process import QUIT_SECONDS, GameProcess
from gdgym.engine.progress import announce
from gdgym.engine.spelling import restore_names
from gdgym.errors import (
    GdgymError,
    LinkError,
    NeedsDisplayError,
    SceneError,
    SilenceError,
)

DEFAULT_TIMEOUT = 60.0


class Engine:
    """Starts `game` at once, and connects when first used. With no game, waits for the editor.

    The game stands still from when it sends a frame until `act` or `reset` answers it. A failure
    to send is not raised: the wait for the next frame shows what became of the game.
    """

    def __init__(
        self,
        game: Game | None,
        settings: Launch,
        port: int = 0,
        timeout: float = DEFAULT_TIMEOUT,
        freeze_timeout: float | None = None,
        host: str = LOOPBACK,
    ) -> None:
        """`timeout` is for loading a scene, and `freeze_timeout`, if it differs, for a step."""
        self.restarts = 0
        self._timeout = timeout
        self._freeze_timeout = freeze_timeout or timeout
        self._listener = waiting.listen(port, host)
        # One of godot-rl's games can find a waiting server only by a port that is known.
        self._listener.expects_godot_rl = game.godot_rl if game else bool(port)
        self._settings: Launch = {**settings}
        self._connection: Link | None = None
        self._frame: Frame | None = None
        self._process: GameProcess | None = None
        self._game = game
        self._rendering = False
        self._has_begun = False
        self._asked_at = 0.0
        self._patience = timeout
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
                with self._listening() as connection:
                    self._frame = connection.receive_frame()
                    self._has_begun = True
            except NeedsDisplayError as error:
                if self._has_begun or self._rendering or not self._game:
                    advice = (
                        "" if self.is_godot_rl else " Have a camera in the scene from its start."
                    )
                    raise SceneError(f"{error}{advice}") from error
                self._rendering = True
                self._start_again()
        return self._frame

    def act(self, actions: Sequence[Floats]) -> None:
        """Answers the frame, with one array for each of its blocks. Returns without waiting."""
        with self._asking(self._freeze_timeout) as connection:
            connection.send_actions(actions)
        self._frame = None

    def messages(self) -> list[Message]:
        """What the scene sent on the side channel before the frame that awaits an answer."""
        self.frame()
        return self._connection.messages if self._connection else []

    def send(self, message: Message) -> None:
        """The scene hears it before the answer to its frame."""
        with self._asking(self._freeze_timeout) as connection:
            connection.send_message(message)

    def reset(self, changes: Launch) -> None:
        """Starts the scene afresh. Equal seeds give equal runs.

        One of godot-rl's games reads its settings only as it starts, so a change starts it again.
        """
        with self._asking(self._timeout) as connection:
            self._settings |= changes
            connection.reset(changes)
        if self.is_godot_rl and self._game and changes.keys() & {"seed", "params"}:
            self._start_again()
        self._frame = None

    def tally(self) -> Tally:
        """The counts up to the frame that awaits an answer."""
        with self._asking(self._freeze_timeout) as connection:
            connection.ask_for_tally()
        with self._listening() as connection:
            return connection.receive_tally()

    def output(self) -> list[str]:
        """The latest lines that the game printed."""
        return self._process.output() if self._process else []

    @property
    def is_godot_rl(self) -> bool:
        """Whether the game that has connected uses godot-rl's addon."""
        return isinstance(self._connection, GodotRlConnection)

    @property
    def script_error(self) -> str | None:
        """The first, if there has been one. Only godot-rl's games play on after it."""
        return self._process.error if self._process else None

    def has_quit(self) -> bool:
        """Whether the game has ended in good order, as when its window is closed."""
        return self._process is not None and self._process.wait(0) == 0

    def close(self) -> None:
        self._listener.close()
        self._stop()

    def _start_again(self) -> None:
        self._stop()
        self._start()

    def _start(self) -> None:
        if self._game:
            address: Launch = {"port": self._listener.port, "token": self._listener.token}
            running = self._game.running(self._settings | address, self._rendering)
            self._process = self._running.enter_context(running)

    def _stop(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
        if self._process and self._frame is not None:
            self._process.wait(QUIT_SECONDS)  # It is listening, so it will quit in good order.
        self._running.close()

    @contextmanager
    def _asking(self, patience: float) -> Iterator[Link]:
        self.frame()
        if self._connection is None:
            raise LinkError("The engine has been closed.")
        self._asked_at, self._patience = time.monotonic(), patience
        with suppress(LinkError):
            yield self._connection

    @contextmanager
    def _listening(self) -> Iterator[Link]:
        if self._process is None:
            yield self._connection or self._adopt(
                waiting.await_play(self._listener, self._settings)
            )
            return
        try:
            connection = self._connection or self._adopt(self._await_game(self._process))
            # From when it was asked, so that engines which freeze together are found together.
            left = self._asked_at + self._patience - time.monotonic()
            connection.channel.set_timeout(max(left, min(QUIT_SECONDS, self._patience)))
            yield connection
        except SceneError as error:
            if self._rendering or not isinstance(error, NeedsDisplayError):
                self._mention_script_error()
            raise
        except SilenceError as error:
            raise LinkError(
                f"The game did not answer for {self._patience:.0f} s. Look for an endless loop in "
                f"its scripts, or raise --timeout.{self._process.last_output()}"
            ) from error
        except LinkError as error:
            raise LinkError(f"{error}{self._process.describe_exit()}") from error
        self._mention_script_error()

    def _adopt(self, connection: Link) -> Link:
        self._connection = connection
        if isinstance(connection, GodotRlConnection):
            if not self._game and (self._settings.get("params") or "arenas" in self._settings):
                raise GdgymError(
                    "--param and --arenas cannot reach a game that uses godot-rl's addon once it "
                    "is running. Leave them out."
                )
            output = self.output if self._game else None
            connection.start(restore_names(connection.env_info, output))
        return connection

    def _mention_script_error(self) -> None:
        """Games made for godot-rl have always trained on after one, so it is only a warning."""
        game, error = self._game, self.script_error
        if error and game and game.godot_rl and error not in game.warned:
            game.warned.add(error)
            announce(f"Warning: the game has a script error: {error}")

    def _await_game(self, process: GameProcess) -> Link:
        mention = self._mention_script_error
        connection = waiting.await_start(self._listener, process, self._timeout, mention)
        self._asked_at, self._patience = time.monotonic(), self._timeout
        return connection
