"""The one policy class: mixed actions, masks and memory."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3.common.torch_layers import MlpExtractor
from torch import Tensor, nn

from gdgym.bridge.frames import Floats, Observations
from gdgym.learn.actions import ActionDistribution
from gdgym.learn.normalizer import Normalizer
from gdgym.learn.settings import NetworkSettings
from gdgym.spec import BehaviorSpec

OBSERVATION_LIMIT = 10.0
PLAY_SPREAD = 0.75
ACTIVATIONS: dict[str, type[nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU}


class Decision(NamedTuple):
    """A row for each agent."""

    actions: Floats
    """For the game."""
    proposed: Floats
    """Before clipping, for the learner."""
    log_probs: Floats
    states: Floats


class Policy(nn.Module):
    """Observations, through an optional memory, to an action distribution and a value."""

    def __init__(self, spec: BehaviorSpec, network: NetworkSettings, seed: int) -> None:
        super().__init__()
        self.spec = spec
        self.network = network
        inputs = sum(observation.size for observation in spec.observations)
        self.observation_normalizer = Normalizer(inputs)
        self.value_normalizer = Normalizer(1)
        self.memory = nn.GRU(inputs, network.memory, batch_first=True) if network.memory else None
        self.layers = MlpExtractor(
            inputs + network.memory, list(network.hidden), ACTIVATIONS[network.activation], "cpu"
        )
        self.action_head = nn.Linear(self.layers.latent_dim_pi, spec.noise_width)
        self.value_head = nn.Linear(self.layers.latent_dim_vf, 1)
        self.distribution = ActionDistribution(spec)
        self._initialize(torch.Generator().manual_seed(seed))

    def features(self, observations: Sequence[Tensor], states: Tensor) -> tuple[Tensor, Tensor]:
        """Takes [sequences, time, size] and the state at each sequence's start.

        Returns the features of each step, and the state after the last.
        """
        features = self.observation_normalizer(join(observations))
        features = features.clamp(-OBSERVATION_LIMIT, OBSERVATION_LIMIT)
        if self.memory is None:
            return features, states
        remembered, last = self.memory(features, states[None].contiguous())
        return torch.cat([features, remembered], -1), last[0]

    def outputs(self, features: Tensor) -> Tensor:
        """The means and logits of every branch."""
        outputs: Tensor = self.action_head(self.layers.forward_actor(features))
        return outputs

    def values(self, features: Tensor) -> Tensor:
        """In normalised units, so that the scale of a game's rewards does not matter."""
        values: Tensor = self.value_head(self.layers.forward_critic(features))
        return values[..., 0]

    @torch.inference_mode()
    def decide(
        self, observations: Observations, masks: np.ndarray, states: Floats, noise: Floats
    ) -> Decision:
        """One step for each row. The policy must be on the CPU."""
        steps = [torch.from_numpy(column)[:, None] for column in observations]
        features, new_states = self.features(steps, torch.from_numpy(states))
        outputs, allowed = self.outputs(features[:, 0]), torch.from_numpy(masks)
        proposed = self.distribution.choose(outputs, allowed, torch.from_numpy(noise))
        return Decision(
            self.distribution.clip(proposed).numpy(),
            proposed.numpy(),
            self.distribution.log_prob(outputs, allowed, proposed).numpy(),
            new_states.numpy(),
        )

    def for_play(self) -> "Policy":
        """A copy with less continuous noise than exploring needed, but enough to get unstuck."""
        calmer = copy.deepcopy(self)
        calmer.distribution.log_std.data += math.log(PLAY_SPREAD)
        return calmer

    def _initialize(self, generator: torch.Generator) -> None:
        # Orthogonal, with stable-baselines3's gains, but from a private generator.
        gains: dict[object, float] = {
            self.action_head: 0.01,
            self.value_head: 1.0,
            self.memory: 1.0,
        }
        for module in self.modules():
            for name, parameter in module.named_parameters(recurse=False):
                if name.startswith("weight"):
                    nn.init.orthogonal_(parameter, gains.get(module, math.sqrt(2)), generator)
                elif name.startswith("bias"):
                    nn.init.zeros_(parameter)


def join(observations: Sequence[Tensor]) -> Tensor:
    return torch.cat([column.float() for column in observations], -1)
