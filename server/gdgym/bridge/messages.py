"""The side channel: bytes with a topic, in either direction, that are no agent's own."""

import struct
from typing import NamedTuple, Self

from gdgym.errors import LinkError

_LENGTH = struct.Struct("<I")


class Message(NamedTuple):
    topic: str
    content: bytes

    def encode(self) -> bytes:
        topic = self.topic.encode()
        return _LENGTH.pack(len(topic)) + topic + self.content

    @classmethod
    def decode(cls, body: memoryview) -> Self:
        split = _LENGTH.size + int.from_bytes(body[: _LENGTH.size], "little")
        if split > len(body):
            raise LinkError("The game sent a message that is shorter than its topic.")
        return cls(str(body[_LENGTH.size : split], "utf-8", "replace"), bytes(body[split:]))
