"""Decides in numpy, for games with so few agents that torch's cost for each call is most of it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from torch import Tensor, nn

from gdgym.bridge.frames import Floats, Observations
from gdgym.learn.actions import HALF_LOG_TAU, MASK_PENALTY
from gdgym.learn.encoder import OBSERVATION_LIMIT
from gdgym.learn.policy import Decision, Policy

Decide = Callable[[Observations, np.ndarray, Floats, Floats], Decision]
_ACTIVATIONS: dict[type, Callable[[Floats], Floats]] = {
    nn.ReLU: partial(np.maximum, np.float32(0)),
    nn.Tanh: np.tanh,
}


def quick_decide(policy: Policy) -> Decide:
    """`policy.decide`, but for rounding. It shares the policy's weights, and so follows them."""
    layers = [*policy.encoder.plain, *policy.trunk, *policy.layers.policy_net, policy.action_head]
    is_dense = all(isinstance(layer, (nn.Linear, *_ACTIVATIONS)) for layer in layers)
    if policy.memory or policy.encoder.image_indices or not is_dense:
        return policy.decide
    return _Dense(policy, layers).decide


class _Dense:
    def __init__(self, policy: Policy, layers: list[nn.Module]) -> None:
        self._places = policy.distribution.places
        self._mean = _shared(policy.encoder.normalizer.mean)
        self._scale = _shared(policy.encoder.normalizer.scale)
        self._log_std = _shared(policy.distribution.log_std)
        self._limit = _shared(policy.distribution.limit)
        self._layers = [
            partial(_linear, _shared(layer.weight).T, _shared(layer.bias))
            if isinstance(layer, nn.Linear)
            else _ACTIVATIONS[type(layer)]
            for layer in layers
        ]

    def decide(
        self, observations: Observations, masks: np.ndarray, states: Floats, noise: Floats
    ) -> Decision:
        plain = np.concatenate(observations, axis=1, dtype=np.float32)
        values = _within((plain - self._mean) * self._scale, OBSERVATION_LIMIT)
        for layer in self._layers:
            values = layer(values)
        proposed = np.empty((len(values), len(self._limit)), np.float32)
        log_probs = np.zeros(len(values), np.float32)
        for place in self._places:
            outputs, own_noise = values[:, place.output], noise[:, place.output]
            if place.is_discrete:
                logits = np.where(masks[:, place.own], outputs, np.float32(-MASK_PENALTY))
                chosen = proposed[:, place.action.start] = (logits + own_noise).argmax(1)
                log_probs += logits[np.arange(len(chosen)), chosen] - np.logaddexp.reduce(logits, 1)
            else:
                log_std = self._log_std[place.own]
                proposed[:, place.action] = outputs + np.exp(log_std) * own_noise
                log_probs -= (0.5 * own_noise * own_noise + (log_std + HALF_LOG_TAU)).sum(1)
        return Decision(_within(proposed, self._limit), proposed, log_probs, states)


def _shared(tensor: Tensor) -> Floats:
    return tensor.detach().numpy()


def _linear(weight: Floats, bias: Floats, values: Floats) -> Floats:
    return values @ weight + bias


def _within(values: Floats, limit: Floats | float) -> Floats:
    """Several times quicker than `np.clip` on a few rows."""
    return np.minimum(np.maximum(values, -limit), limit)
