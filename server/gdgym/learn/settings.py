"""How a policy is shaped and trained. Imports no torch, so a config is checked at once."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from gdgym.errors import GdgymError, suggest
from gdgym.spec import BehaviorSpec

Algorithm = Literal["ppo", "a2c"]

MAX_ROLLOUT_VALUES = 1 << 26
MINIBATCH_STEPS = 1024


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Convolution(Settings):
    filters: int = Field(ge=1, le=2048)
    kernel: int = Field(default=3, ge=1, le=16)
    stride: int = Field(default=1, ge=1, le=16)
    padded: bool = True
    pool: int = Field(default=1, ge=1, le=16)
    """The side of a max-pool that follows."""


class NetworkSettings(Settings):
    hidden: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field(
        default=(64, 64), max_length=16
    )
    """The width of each layer. The value function has layers of its own, alike."""
    activation: Literal["relu", "tanh"] = "relu"
    memory: int = Field(default=0, ge=0, le=2048)
    """The size of the state carried between decisions. 0 means none."""
    memory_type: Literal["gru", "lstm"] = "gru"
    shared: bool = False
    """Whether the policy and the value share the hidden layers. A memory then follows them."""
    skip: bool = False
    """Adds a skip connection round each two shared layers that end as wide as they began."""
    convolutions: tuple[Convolution, ...] | None = Field(default=None, max_length=32)
    """For each image. None means a small stack, and none at all leaves the pixels as they are."""
    vector_features: int = Field(default=0, ge=0, le=8192)
    """A layer of this width for the observations that are not images. 0 means none."""


class ImitationSettings(Settings):
    expert: str = ""
    """The name "none" turns imitation off."""
    coef: float = Field(default=1.0, ge=0)
    final_coef: float | None = Field(default=None, gt=0)
    """The weight falls geometrically to this over the run."""
    demonstrations: float = Field(default=0.0, ge=0, le=1)
    """The share of episodes that the expert plays itself."""
    options: dict[str, float] = Field(default_factory=dict)
    """The expert's own."""

    def options_over(self, defaults: Mapping[str, float]) -> dict[str, float]:
        for name in self.options.keys() - defaults.keys():
            hint = suggest(name, defaults) if defaults else "It has none."
            raise GdgymError(f'The expert "{self.expert}" has no option "{name}". {hint}')
        return {**defaults, **self.options}

    def coef_at(self, progress: float) -> float:
        return float(self.coef * ((self.final_coef or self.coef) / self.coef) ** progress)


class LearningSettings(Settings):
    """None stands for the algorithm's default."""

    learning_rate: float | None = Field(default=None, gt=0, le=1)
    """At the start. It falls linearly over the run."""
    gamma: float = Field(default=0.985, ge=0, le=1)
    gae_lambda: float = Field(default=0.7, ge=0, le=1)
    rollout_steps: int | None = Field(default=None, ge=2, le=1 << 22)
    """Steps collected for each update, over all agents."""
    epochs: int | None = Field(default=None, ge=1, le=100)
    minibatches: int | None = Field(default=None, ge=1, le=4096)
    clip_range: float = Field(default=0.2, gt=0)
    entropy_coef: float = Field(default=0.01, ge=0)
    """Keeps discrete branches exploring."""
    continuous_entropy_coef: float = Field(default=0.003, ge=0)
    """The same for continuous ones, whose spread is what gets an agent out of a rut."""
    value_coef: float = Field(default=0.5, ge=0)
    max_grad_norm: float = Field(default=0.5, gt=0)
    sequence_length: int = Field(default=32, ge=1, le=1024)
    """How many decisions the gradient of a memory reaches back."""
    policy_coef: float = Field(default=1.0, ge=0)
    """The weight of the policy gradient. 0 leaves imitation alone."""
    validity_coef: float = Field(default=0.0, ge=0)
    label_coefs: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    """The labels that the network learns to predict, and each one's weight."""
    bfloat16: bool = False
    """Trains convolutions and shared layers in 16 bits, on a processor that is faster at it."""

    @property
    def predicted_labels(self) -> list[str]:
        return [name for name, coef in self.label_coefs.items() if coef]

    def completed(
        self, algorithm: Algorithm, agents: int, specs: Sequence[BehaviorSpec] = ()
    ) -> Self:
        """Fills in the defaults, given how many agents learn in all, and their behaviours."""
        sizes = (sum(entry.size for entry in spec.observations + spec.labels) for spec in specs)
        largest = max(sizes, default=1)
        per_agent, fewest, most = (32, 2048, 16384) if algorithm == "ppo" else (4, 64, 4096)
        rollout = min(
            max(per_agent * agents, fewest), most, max(MAX_ROLLOUT_VALUES // largest, 256)
        )
        rollout = self.rollout_steps or rollout
        has_images = any(entry.is_image for spec in specs for entry in spec.observations)
        defaults = {
            # Convolutions unlearn all that they know in one step that is too large.
            "learning_rate": 7e-4 if has_images else 3e-3,
            "rollout_steps": rollout,
            "epochs": 3 if algorithm == "ppo" else 1,
            # Many small steps on little data make a policy settle early for doing nothing.
            "minibatches": max(rollout // MINIBATCH_STEPS, 4) if algorithm == "ppo" else 1,
        }
        return self.model_copy(update=defaults | self.model_dump(exclude_none=True))
