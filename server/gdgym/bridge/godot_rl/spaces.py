"""Turns the spaces that a game announces into behaviours."""

import itertools
import math
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from gdgym.bridge.frames import MAX_AGENTS
from gdgym.bridge.godot_rl.images import channels_first
from gdgym.errors import SceneError
from gdgym.spec import MAX_OBSERVATION_SIZE, BehaviorSpec, Branch, Observation

DEFAULT_POLICY = "shared_policy"
HEX_MARK = "2d"

Size = Annotated[int, Field(ge=1, le=MAX_OBSERVATION_SIZE)]
Entry = TypeVar("Entry")


class ObservationSpace(BaseModel):
    space: Literal["box", "discrete"]
    size: Annotated[list[Size], Field(min_length=1)] | Size

    def observation(self, key: str) -> Observation:
        """A discrete one becomes a byte for each of its values, of which one is set."""
        shape = (self.size,) if isinstance(self.size, int) else tuple(self.size)
        if self.space == "discrete":
            return Observation(name=key, shape=(math.prod(shape),), dtype="uint8")
        if HEX_MARK in key:
            return Observation(name=key, shape=channels_first(shape), dtype="uint8")
        return Observation(name=key, shape=shape)


class _ActionSpace(BaseModel):
    action_type: Literal["continuous", "discrete"]
    size: int


class _EnvInfo(BaseModel):
    """Older addons send the first agent's spaces for all, and newer ones a list."""

    n_agents: int = Field(ge=1, le=MAX_AGENTS)
    observation_space: dict[str, ObservationSpace] | list[dict[str, ObservationSpace]]
    action_space: dict[str, _ActionSpace] | list[dict[str, _ActionSpace]]
    agent_policy_names: list[str] | str = DEFAULT_POLICY


@dataclass(frozen=True)
class Behavior:
    """The agents that have one policy name and the same spaces."""

    spec: BehaviorSpec
    spaces: dict[str, ObservationSpace]
    agents: list[int]
    """Their places in the game's lists."""


def read_behaviors(env_info: object) -> list[Behavior]:
    try:
        return _group(_EnvInfo.model_validate(env_info))
    except ValidationError as error:
        # Of a union's branches, the one that was meant got furthest.
        worst = max(error.errors(), key=lambda found: len(found["loc"]))
        where = ".".join(str(part) for part in worst["loc"] if "[" not in str(part))
        cause = worst["msg"].removeprefix("Value error, ").replace("behavior_name", "policy_name")
        raise SceneError(
            f"The game describes its agents in a way that cannot be used: {where}: {cause}. Look "
            "at get_obs_space() and get_action_space() in its AIController."
        ) from None


def _group(info: _EnvInfo) -> list[Behavior]:
    kinds = zip(
        _for_each(info.agent_policy_names, info.n_agents),
        _for_each(info.observation_space, info.n_agents),
        _for_each(info.action_space, info.n_agents),
        strict=True,
    )
    seen: list[object] = []
    behaviors: list[Behavior] = []
    for agent, kind in enumerate(kinds):
        if kind not in seen:
            seen.append(kind)
            policy, spaces, actions = kind
            spec = BehaviorSpec(
                name=_unused_name(policy or DEFAULT_POLICY, behaviors),
                observations=tuple(space.observation(key) for key, space in spaces.items()),
                actions=tuple(
                    Branch(name=key, kind=own.action_type, size=own.size)
                    for key, own in actions.items()
                ),
                period=0,  # The game does not tell its action_repeat.
            )
            behaviors.append(Behavior(spec, spaces, []))
        behaviors[seen.index(kind)].agents.append(agent)
    return behaviors


def _for_each(given: list[Entry] | Entry, agents: int) -> list[Entry]:
    entries = given if isinstance(given, list) else [given] * agents
    if len(entries) != agents:
        raise SceneError(f"The game has {agents} agents, but describes {len(entries)}.")
    return entries


def _unused_name(policy: str, earlier: list[Behavior]) -> str:
    """Agents with other spaces cannot share a network, whatever their policy's name."""
    taken = {behavior.spec.name.casefold() for behavior in earlier}
    names = itertools.chain([policy], (f"{policy}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)
