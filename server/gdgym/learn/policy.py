"""The one policy class: mixed actions, masks and memory."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3.common.torch_layers import MlpExtractor
from torch import Tensor, nn

from gdgym.bridge.frames import Floats, Observations
from gdgym.learn.actions import ActionDistribution
from gdgym.learn.encoder import Encoder
from gdgym.learn.normalizer import Normalizer
from gdgym.learn.settings import NetworkSettings
from gdgym.learn.trunk import ACTIVATIONS, Skipped, shared_layers
from gdgym.spec import BehaviorSpec

ROW_MULTIPLE = 64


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

    def __init__(
        self,
        spec: BehaviorSpec,
        network: NetworkSettings,
        seed: int,
        predicted: Collection[str] = (),
    ) -> None:
        """`predicted` names the labels that get a head."""
        super().__init__()
        self.spec = spec
        self.network = network
        self.encoder = Encoder(spec, network)
        self.in_16_bits = False
        """Whether the encoder and the trunk compute in 16 bits. The weights are always 32."""
        self.trunk = nn.Sequential()
        width = self.encoder.size
        if network.shared and network.hidden:
            self.trunk, width = shared_layers(width, network), network.hidden[-1]
        self.value_normalizer = Normalizer(1)
        self.memory: nn.GRU | nn.LSTM | None = None
        self.state_size = network.memory
        if network.memory and network.memory_type == "lstm":
            self.memory = nn.LSTM(width, network.memory, batch_first=True)
            self.state_size *= 2  # Its output, and then its cell.
        elif network.memory:
            self.memory = nn.GRU(width, network.memory, batch_first=True)
        inputs = (network.memory or width) if network.shared else width + network.memory
        own_layers = [] if network.shared else list(network.hidden)
        self.layers = MlpExtractor(inputs, own_layers, ACTIVATIONS[network.activation], "cpu")
        self.action_head = nn.Linear(self.layers.latent_dim_pi, spec.noise_width)
        self.value_head = nn.Linear(self.layers.latent_dim_vf, 1)
        self.distribution = ActionDistribution(spec)
        self.label_heads = nn.ModuleDict(
            {
                _head_name(label.name): nn.Linear(self.layers.latent_dim_pi, label.size)
                for label in spec.labels
                if label.name in predicted
            }
        )
        self._initialize(torch.Generator().manual_seed(seed))

    def features(self, observations: Sequence[Tensor], states: Tensor) -> tuple[Tensor, Tensor]:
        """Takes [sequences, time, size] and the state at each sequence's start.

        Returns the features of each step, and the state after the last.
        """
        if self.in_16_bits:
            features = self._encode_in_16_bits(observations)
        else:
            features = self.trunk(self.encoder(observations))
        if self.memory is None:
            return features, states
        if isinstance(self.memory, nn.LSTM):
            output, cell = (half.contiguous() for half in states[None].chunk(2, -1))
            remembered, halves = self.memory(features, (output, cell))
            last = torch.cat(halves, -1)
        else:
            remembered, last = self.memory(features, states[None].contiguous())
        return remembered if self.network.shared else torch.cat([features, remembered], -1), last[0]

    def outputs(self, features: Tensor) -> Tensor:
        """The means and logits of every branch."""
        outputs: Tensor = self.action_head(self.layers.forward_actor(features))
        return outputs

    def values(self, features: Tensor) -> Tensor:
        """In normalised units, so that the scale of a game's rewards does not matter."""
        values: Tensor = self.value_head(self.layers.forward_critic(features))
        return values[..., 0]

    def predict_label(self, name: str, features: Tensor) -> Tensor:
        """As logits."""
        logits: Tensor = self.label_heads[_head_name(name)](self.layers.forward_actor(features))
        return logits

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

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {prefix + name: value.cpu().numpy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: Mapping[str, np.ndarray], prefix: str) -> None:
        """Labels may have come and gone since, so their heads are loaded only where they fit."""
        tensors = tensors_under(arrays, prefix)
        heads = {name: tensors.pop(name) for name in [*tensors] if name.startswith("label_heads.")}
        for name, fresh in self.label_heads.state_dict(prefix="label_heads.").items():
            stored = heads.get(name, fresh)
            tensors[name] = stored if stored.shape == fresh.shape else fresh
        self.load_state_dict(tensors)

    def _encode_in_16_bits(self, observations: Sequence[Tensor]) -> Tensor:
        # Its kernels are compiled anew for each number of rows, so that number is rounded up.
        shape = observations[0].shape[:-1]
        padding = (0, 0, 0, -shape.numel() % ROW_MULTIPLE)
        padded = [nn.functional.pad(column.flatten(0, -2), padding) for column in observations]
        with torch.autocast("cpu", torch.bfloat16):
            features: Tensor = self.trunk(self.encoder(padded, torch.bfloat16))
        return features[: shape.numel()].float().view(*shape, features.shape[1])

    def _initialize(self, generator: torch.Generator) -> None:
        # Orthogonal, with stable-baselines3's gains, but from a private generator.
        gains: dict[object, float] = {
            self.action_head: 0.01,
            self.value_head: 1.0,
            self.memory: 1.0,
        }
        gains |= dict.fromkeys(self.label_heads.values(), 0.01)
        gains |= {each.layers[-1]: 0.1 for each in self.trunk if isinstance(each, Skipped)}
        for module in self.modules():
            for name, parameter in module.named_parameters(recurse=False):
                if name.startswith("weight"):
                    nn.init.orthogonal_(parameter, gains.get(module, math.sqrt(2)), generator)
                elif name.startswith("bias"):
                    nn.init.zeros_(parameter)


def _head_name(label: str) -> str:
    """A module's name may not have a dot, or be that of a method."""
    return label.encode().hex()


def tensors_under(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, Tensor]:
    found = {name: array for name, array in arrays.items() if name.startswith(prefix)}
    return {name.removeprefix(prefix): torch.tensor(array) for name, array in found.items()}
