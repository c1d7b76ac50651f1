"""The conversation with one game. docs/protocol.md describes it."""

import json
import struct
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from gdgym.bridge.channel import Channel
from gdgym.bridge.frames import Floats, Frame, decode_frame
from gdgym.bridge.godot_rl.connection import parse_json
from gdgym.bridge.messages import Message
from gdgym.bridge.tally import Tally
from gdgym.errors import LinkError, SceneError, scene_error
from gdgym.spec import BehaviorSpec

PROTOCOL = 1
MAX_HELLO_BYTES = 1 << 20
_KIND = struct.Struct("<I")

Model = TypeVar("Model", bound=BaseModel)


class Kind(IntEnum):
    HELLO = 1
    BEHAVIOR = 2
    FRAME = 3
    TALLY = 4
    ERROR = 5
    ACTIONS = 6
    RESET = 7
    GET_TALLY = 8
    MESSAGE = 9
    SETTINGS = 10


class Hello(BaseModel):
    protocol: int
    token: str
    asking: bool = False
    """True from an editor that wants the launch settings, and will then start the game."""


class _Failure(BaseModel):
    message: str


def greet(channel: Channel) -> Hello | dict[str, Any]:
    """Opens as godot-rl's server does. One of its games answers with its `env_info`."""
    handshake = {"type": "handshake", "major_version": "0", "minor_version": "7"}
    channel.send(json.dumps(handshake | {"gdgym": PROTOCOL}).encode())
    channel.send(json.dumps({"type": "env_info"}).encode())
    answer = channel.receive(MAX_HELLO_BYTES)
    if answer.startswith(b"{"):
        return parse_json(answer, "env_info")
    return _parse(Hello, _body(answer, Kind.HELLO))


class Connection:
    """Each frame received must be answered, by `send_actions` or by `reset`."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.specs: list[BehaviorSpec] = []
        self.messages: list[Message] = []
        """Those that came with the latest frame."""

    def receive_frame(self) -> Frame:
        self.messages = []
        return decode_frame(self._receive(Kind.FRAME), self.specs)

    def send_actions(self, actions: Sequence[Floats]) -> None:
        """One array for each block of the frame, with a row for each deciding agent."""
        self._send(Kind.ACTIONS, b"".join(np.asarray(rows, "<f4").tobytes() for rows in actions))

    def send_message(self, message: Message) -> None:
        """Only while a frame is unanswered."""
        self._send(Kind.MESSAGE, message.encode())

    def send_settings(self, settings: Mapping[str, Any]) -> None:
        """Answers a hello that is only `asking`."""
        self._send(Kind.SETTINGS, json.dumps(settings).encode())

    def ask_for_tally(self) -> None:
        """Only while a frame is unanswered."""
        self._send(Kind.GET_TALLY)

    def receive_tally(self) -> Tally:
        return _parse(Tally, self._receive(Kind.TALLY))

    def reset(self, settings: Mapping[str, Any]) -> None:
        """Has the game load its scene again, with these launch settings changed."""
        self._send(Kind.RESET, json.dumps(settings).encode())

    def close(self) -> None:
        """The game then quits."""
        self.channel.close()

    def _send(self, kind: Kind, body: bytes = b"") -> None:
        self.channel.send(_KIND.pack(kind) + body)

    def _receive(self, wanted: Kind) -> memoryview:
        while True:
            message = self.channel.receive()
            if message.startswith(_KIND.pack(Kind.ERROR)):
                raise scene_error(_parse(_Failure, _body(message, Kind.ERROR)).message)
            if message.startswith(_KIND.pack(Kind.BEHAVIOR)):
                self._add_spec(_parse(BehaviorSpec, _body(message, Kind.BEHAVIOR)))
            elif message.startswith(_KIND.pack(Kind.MESSAGE)):
                self.messages.append(Message.decode(_body(message, Kind.MESSAGE)))
            else:
                return _body(message, wanted)

    def _add_spec(self, spec: BehaviorSpec) -> None:
        for other in self.specs:
            if other.name.casefold() == spec.name.casefold():
                raise SceneError(
                    f'The behaviors "{other.name}" and "{spec.name}" would share a file on '
                    "Windows and macOS. Rename one."
                )
        self.specs.append(spec)


def _body(message: bytearray, kind: Kind) -> memoryview:
    if not message.startswith(_KIND.pack(kind)):
        raise LinkError(f"The game sent something other than the {kind.name} message that was due.")
    return memoryview(message)[_KIND.size :]


def _parse(model: type[Model], body: memoryview) -> Model:
    try:
        return model.model_validate_json(bytes(body))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise LinkError(f"The game sent an unusable {model.__name__}: {where}: {cause}.") from None
