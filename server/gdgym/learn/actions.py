"""The distribution over a mix of continuous and discrete branches."""

import math

import torch
from torch import Tensor, nn

from gdgym.spec import BehaviorSpec, Place

MASK_PENALTY = 1e9
INITIAL_LOG_STD = -0.5
HALF_LOG_TAU = 0.5 * math.log(math.tau)


class ActionDistribution(nn.Module):
    """Reads a network's outputs as means and logits. Tensors may have any leading dimensions.

    It is written out, where torch.distributions would draw from the global generator.
    """

    limit: Tensor

    def __init__(self, spec: BehaviorSpec) -> None:
        super().__init__()
        self.places = spec.places
        continuous = spec.noise_width - spec.mask_width
        self.log_std = nn.Parameter(torch.full((continuous,), INITIAL_LOG_STD))
        limits = [b.size if b.is_discrete else 1.0 for b in spec.actions for _ in range(b.width)]
        self.register_buffer("limit", torch.tensor(limits, dtype=torch.float32), persistent=False)

    def choose(self, outputs: Tensor, masks: Tensor, noise: Tensor) -> Tensor:
        """The action that this noise selects. Continuous values are not yet clipped."""
        parts = []
        for place in self.places:
            if place.is_discrete:
                scores = _logits(place, outputs, masks) + noise[..., place.output]
                parts.append(scores.argmax(-1, keepdim=True).float())
            else:
                deviation = self.log_std[place.own].exp()
                parts.append(outputs[..., place.output] + deviation * noise[..., place.output])
        return torch.cat(parts, -1)

    def clip(self, actions: Tensor) -> Tensor:
        """What the game is sent."""
        return actions.clamp(-self.limit, self.limit)

    def log_prob(self, outputs: Tensor, masks: Tensor, actions: Tensor) -> Tensor:
        total = outputs.new_zeros(())
        for place in self.places:
            taken = actions[..., place.action]
            if place.is_discrete:
                each = _logits(place, outputs, masks).log_softmax(-1).gather(-1, taken.long())
            else:
                log_std = self.log_std[place.own]
                deviations = (taken - outputs[..., place.output]) * (-log_std).exp()
                each = -0.5 * deviations.square() - (log_std + HALF_LOG_TAU)
            total = total + each.sum(-1)
        return total

    def continuous_entropy(self) -> Tensor:
        return (self.log_std + 0.5 + HALF_LOG_TAU).sum()

    def discrete_entropy(self, outputs: Tensor, masks: Tensor) -> Tensor:
        total = outputs.new_zeros(())
        for place in self.places:
            if place.is_discrete:
                log_probs = _logits(place, outputs, masks).log_softmax(-1)
                total = total - (log_probs.exp() * log_probs).sum(-1)
        return total


def _logits(place: Place, outputs: Tensor, masks: Tensor) -> Tensor:
    return outputs[..., place.output] + (masks[..., place.own].float() - 1.0) * MASK_PENALTY
