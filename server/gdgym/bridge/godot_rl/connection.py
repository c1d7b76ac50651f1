"""The conversation with one godot-rl game, with the same surface as `Connection`."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic_core import from_json

from gdgym.bridge.channel import Channel
from gdgym.bridge.frames import Floats, Frame
from gdgym.bridge.godot_rl.actions import ActionWriter
from gdgym.bridge.godot_rl.episodes import Episodes
from gdgym.bridge.godot_rl.spaces import read_behaviors
from gdgym.bridge.godot_rl.values import BadValueError, read_rewards
from gdgym.bridge.messages import Message
from gdgym.bridge.tally import Tally
from gdgym.errors import ClosedError, GdgymError, LinkError, NeedsDisplayError, SceneError

PARTING_SECONDS = 1.0
_BARE_NAN = re.compile(rb"(?<=[\[,:])\s*-?(?:nan|inf)(?=[\],}])")


def parse_json(message: bytearray, kind: str) -> dict[str, Any]:
    try:
        parsed = from_json(message)
    except ValueError:
        try:  # Older engines write NaN as no JSON reader takes it.
            parsed = from_json(_BARE_NAN.sub(b"null", message.decode("latin-1").encode()))
        except ValueError:
            parsed = None
    if not isinstance(parsed, dict) or parsed.get("type") != kind:
        raise LinkError(f'The game sent something other than the "{kind}" message that was due.')
    return parsed


class GodotRlConnection:
    """Each frame received must be answered, by `send_actions` or by `reset`."""

    def __init__(self, channel: Channel, env_info: dict[str, Any]) -> None:
        self.channel = channel
        self.messages: list[Message] = []
        """Always empty: the dialect has no side channel."""
        self.env_info = env_info
        self._episodes: list[Episodes] = []
        self._is_stepping = self._has_begun = False
        self._steps = self._ended = 0
        self._return_sum = self._reward_sum = 0.0

    def start(self, env_info: dict[str, Any]) -> None:
        """Before the first frame. Takes the game's `env_info`, with any names put right."""
        self._behaviors = read_behaviors(env_info)
        self._episodes = [Episodes(behavior) for behavior in self._behaviors]
        self._actions = ActionWriter(self._behaviors)
        self._agents = sum(len(behavior.agents) for behavior in self._behaviors)

    def receive_frame(self) -> Frame:
        try:
            return self._advance() if self._has_begun else self._begin()
        except BadValueError as error:
            kind = NeedsDisplayError if self._awaits_first_image else SceneError
            raise kind(f"{self._name(error.agent)} {error}") from None
        except ClosedError as error:
            # Where a debug build fails to read a camera, a release export crashes.
            if self._awaits_first_image:
                raise NeedsDisplayError("The game ended before its first image.") from error
            raise

    def send_actions(self, actions: Sequence[Floats]) -> None:
        self._ask(self._actions.write(actions))
        self._steps += self._agents

    def send_message(self, message: Message) -> None:
        raise GdgymError("A game that uses godot-rl's addon has no side channel for messages.")

    def ask_for_tally(self) -> None:
        """The counting is done here."""

    def receive_tally(self) -> Tally:
        return Tally(
            steps=self._steps,
            episodes=self._ended,
            return_sum=self._return_sum,
            stats={"reward": self._reward_sum},  # A score even where no episode ever ends.
            params={},
            agents={own.spec.name: len(own.agents) for own in self._behaviors},
            sides=[0],
            by_heuristic=[],
            methods={},
            godot_rl=True,
        )

    def reset(self, settings: Mapping[str, Any]) -> None:
        """No settings can be sent, and the game is free to ignore the request."""
        self._has_begun = False
        self._steps = self._ended = 0
        self._return_sum = self._reward_sum = 0.0

    def close(self) -> None:
        """A game that finds its socket closed never quits, so it has to read this first."""
        with suppress(LinkError):
            self.channel.set_timeout(PARTING_SECONDS)
            self.channel.send(b'{"type":"close"}')
            if self._is_stepping:  # Left unread, its answer would have the socket discard ours.
                self.channel.receive()
        self.channel.close()

    @property
    def _awaits_first_image(self) -> bool:
        seen = (entry for own in self._behaviors for entry in own.spec.observations)
        return not self._has_begun and any(entry.is_image for entry in seen)

    def _begin(self) -> Frame:
        """Plays one idle step and drops it, as it brings what the game's set-up left behind.

        That can be a reward hundreds of times the usual, or `done` for every agent.
        """
        self._ask(b'{"type":"reset"}')
        self._receive("reset")
        self._ask(self._actions.write([np.zeros(self._actions.size, np.float32)]))
        sent = self._list(self._receive("step"), "obs")
        frame = [episodes.begin(sent) for episodes in self._episodes]
        self._has_begun = True
        return frame

    def _advance(self) -> Frame:
        step = self._receive("step")
        sent = self._list(step, "obs")
        rewards = read_rewards(self._list(step, "reward"))
        done = np.array(self._list(step, "done"), bool)
        frame = [episodes.advance(sent, rewards, done) for episodes in self._episodes]
        self._reward_sum += float(rewards.sum())
        for block in frame:
            if block.ended:
                self._ended += block.ended
                self._return_sum += float(block.returns.sum())
        return frame

    def _list(self, step: dict[str, Any], key: str) -> list[Any]:
        values = step.get(key)
        if not isinstance(values, list) or len(values) != self._agents:
            count = len(values) if isinstance(values, list) else 0
            raise SceneError(
                f'The game sent "{key}" for {count} of its {self._agents} agents. With '
                "godot-rl's addon, no agent may be freed or added."
            )
        return values

    def _name(self, agent: int) -> str:
        """Its number, and its path if the game will tell."""
        paths: object = None
        with suppress(LinkError):
            self.channel.set_timeout(PARTING_SECONDS)
            self._ask(json.dumps({"type": "call", "method": "get_path"}).encode())
            paths = self._receive("call").get("returns")
        # The answer also covers agents that are not being trained.
        known = isinstance(paths, list) and len(paths) == self._agents and paths[agent]
        return f"Agent {agent} ({known})" if known else f"Agent {agent}"

    def _ask(self, message: bytes) -> None:
        self.channel.send(message)
        self._is_stepping = True

    def _receive(self, kind: str) -> dict[str, Any]:
        try:
            return parse_json(self.channel.receive(), kind)
        finally:
            self._is_stepping = False
