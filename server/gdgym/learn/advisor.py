"""Puts one engine's frames and messages before its experts."""

from collections import deque
from collections.abc import Callable

from gdgym.bridge.frames import Frame
from gdgym.bridge.messages import Message
from gdgym.engine.engine import Engine
from gdgym.learn.expert import Advice, Expert, check_advice
from gdgym.spec import BehaviorSpec

MAX_UNREAD = 1 << 16
"""The oldest are dropped past this, so a behaviour that has left costs no more memory."""


class Advisor:
    def __init__(self, engine: Engine, new_expert: Callable[[BehaviorSpec], Expert | None]) -> None:
        self._engine = engine
        self._new_expert = new_expert
        self._experts: dict[str, Expert | None] = {}
        self._unread: dict[str, deque[Message]] = {}
        self._opening: list[Message] = []
        self._frame: Frame | None = None
        self._advice: dict[str, Advice] = {}

    def advice(self) -> dict[str, Advice]:
        """By behaviour, for the frame that awaits an answer. An expert is asked once for each."""
        frame = self._engine.frame()
        if frame is self._frame:
            return self._advice
        earlier = self._opening
        if self._frame is None:
            self._opening = self._engine.messages()
        self._frame, self._advice = frame, {}
        for block in frame:
            name = block.spec.name
            if name not in self._experts:
                self._experts[name] = self._new_expert(block.spec)
                if self._experts[name]:
                    self._unread[name] = deque(earlier, MAX_UNREAD)
        for unread in self._unread.values():
            unread += self._engine.messages()
        for block in frame:
            name = block.spec.name
            if expert := self._experts[name]:
                self._advice[name] = expert.advise(block, [*self._unread[name]], self._engine.send)
                self._unread[name].clear()
                check_advice(block, self._advice[name])
        return self._advice
