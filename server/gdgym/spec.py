"""What a behaviour observes and does."""

import math
import re
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

MAX_OBSERVATION_SIZE = 1 << 22
MAX_BRANCH_SIZE = 1 << 16

_NOT_A_FILE_NAME = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Observation(_Frozen):
    """One sensor's reading."""

    name: str
    shape: tuple[Annotated[int, Field(ge=1, le=MAX_OBSERVATION_SIZE)], ...]
    dtype: Literal["float32", "uint8"] = "float32"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_image(self) -> bool:
        """Bytes, as [channels, height, width]."""
        return self.dtype == "uint8" and len(self.shape) == 3

    def __str__(self) -> str:
        suffix = ", bytes" if self.dtype == "uint8" else ""
        return f"{self.name} ({' x '.join(map(str, self.shape))}{suffix})"


class Branch(_Frozen):
    """Part of an action: `size` numbers from -1 to 1, or one choice out of `size`."""

    name: str
    kind: Literal["continuous", "discrete"]
    size: int = Field(ge=1, le=MAX_BRANCH_SIZE)

    @property
    def is_discrete(self) -> bool:
        return self.kind == "discrete"

    @property
    def width(self) -> int:
        """How many numbers the branch takes up in an action."""
        return 1 if self.is_discrete else self.size

    def __str__(self) -> str:
        return f"{self.name} ({self.kind}, {self.size})"


class Place(NamedTuple):
    """Where one branch is in each vector."""

    is_discrete: bool
    output: slice
    """In the network's outputs, and in the noise."""
    action: slice
    own: slice
    """Among the branches of its kind: in the mask, or in the standard deviations."""


class BehaviorSpec(_Frozen):
    """The contract between a scene and a policy. Agents with one behaviour share a policy."""

    name: str = Field(min_length=1, max_length=100)
    observations: tuple[Observation, ...] = Field(min_length=1)
    actions: tuple[Branch, ...] = Field(min_length=1)
    period: int = Field(ge=0)
    """Physics ticks from one decision to the next. 0 means on request."""
    labels: tuple[Observation, ...] = ()
    """For training alone: no policy sees them, and no model file lists them."""

    @field_validator("name")
    @classmethod
    def _names_a_file(cls, name: str) -> str:
        if _NOT_A_FILE_NAME.search(name):
            raise ValueError(f'"{name}" cannot name the model\'s file. Change behavior_name')
        return name

    @property
    def action_width(self) -> int:
        return sum(branch.width for branch in self.actions)

    @property
    def noise_width(self) -> int:
        """One random number for each continuous value and for each choice."""
        return sum(branch.size for branch in self.actions)

    @property
    def mask_width(self) -> int:
        return sum(branch.size for branch in self.actions if branch.is_discrete)

    @property
    def places(self) -> list[Place]:
        places = []
        output = action = 0
        used = {True: 0, False: 0}
        for branch in self.actions:
            own = used[branch.is_discrete]
            places.append(
                Place(
                    branch.is_discrete,
                    slice(output, output + branch.size),
                    slice(action, action + branch.width),
                    slice(own, own + branch.size),
                )
            )
            output += branch.size
            action += branch.width
            used[branch.is_discrete] += branch.size
        return places

    def fits(self, other: "BehaviorSpec") -> bool:
        """Whether a policy for one can drive the other."""
        return (self.observations, self.actions) == (other.observations, other.actions)

    def __str__(self) -> str:
        observes = ", ".join(map(str, self.observations))
        return f"observes {observes} and does {', '.join(map(str, self.actions))}"
