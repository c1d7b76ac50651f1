"""Writes the layers of a stable-baselines3 policy, from the observations to its last outputs."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor, NatureCNN
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.sac.policies import LOG_STD_MAX, LOG_STD_MIN
from torch import nn

from gdgym.errors import GdgymError
from gdgym.learn.encoder import PIXEL_SCALE
from gdgym.learn.export import PLAIN_OPERATORS, write_layers
from gdgym.learn.graph import Graph, Operand
from gdgym.learn.model_file import input_name
from gdgym.spec import BehaviorSpec

Values = dict[str | None, str]
"""By the key of a Dict space, or under None for a Box."""


class Head(NamedTuple):
    outputs: str
    """Means, logits or action values."""
    spread: Operand = 0.0
    """The standard deviations about those means."""
    squashed: bool = False


def cannot_export(what: str, remedy: str) -> GdgymError:
    return GdgymError(f"A model with {what} cannot be exported. {remedy}")


def write_observations(graph: Graph, spec: BehaviorSpec, space: spaces.Space[Any]) -> Values:
    """Adds the file's inputs, and arranges them as the environment's `space` does."""
    values: Values = {}
    for entry in spec.observations:
        value = graph.input(input_name(entry), entry.shape)
        is_ready = entry.is_image or len(entry.shape) == 1
        values[entry.name] = value if is_ready else graph.apply("Flatten", value)
    return values if isinstance(space, spaces.Dict) else {None: graph.join([*values.values()])}


def write_normalizer(graph: Graph, normalizer: VecNormalize, values: Values) -> Values:
    if not normalizer.norm_obs:
        return values
    statistics: Any = normalizer.obs_rms
    values = dict(values)
    for key, own in statistics.items() if isinstance(statistics, dict) else [(None, statistics)]:
        mean = own.mean.astype(np.float32)
        # What 32 bits lose of the mean matters where an observation hardly varies.
        rest = (own.mean - mean).astype(np.float32)
        value = graph.apply("Sub", graph.apply("Sub", values[key], mean), rest)
        value = graph.apply("Div", value, np.sqrt(own.var + normalizer.epsilon).astype(np.float32))
        values[key] = graph.apply("Clip", value, -normalizer.clip_obs, normalizer.clip_obs)
    return values


def write_network(graph: Graph, policy: Any, values: Values) -> Head:
    """Tells the families apart by their parts, so that those of sb3-contrib need no import."""
    if hasattr(policy, "lstm_actor"):
        raise cannot_export("an LSTM", "For memory, use gdgym.train with network={'memory': 32}.")
    if hasattr(policy, "mlp_extractor"):
        value = _write_features(graph, policy, policy.pi_features_extractor, values)
        value = _write(graph, [policy.mlp_extractor.policy_net, policy.action_net], value)
        return Head(value, policy.log_std.exp() if hasattr(policy, "log_std") else 0.0)
    actor = getattr(policy, "actor", getattr(policy, "q_net", None))
    if actor is None:
        raise cannot_export(
            f"the policy {type(policy).__name__}",
            "Use PPO, A2C, MaskablePPO, SAC, TD3, DDPG or DQN.",
        )
    value = _write_features(graph, actor, actor.features_extractor, values)
    if not hasattr(actor, "latent_pi"):
        return Head(_write(graph, [actor.q_net if hasattr(actor, "q_net") else actor.mu], value))
    value = _write(graph, [actor.latent_pi], value)
    log_std = graph.apply("Clip", _write(graph, [actor.log_std], value), LOG_STD_MIN, LOG_STD_MAX)
    return Head(_write(graph, [actor.mu], value), graph.apply("Exp", log_std), squashed=True)


def _write_features(graph: Graph, owner: Any, extractor: nn.Module, values: Values) -> str:
    if type(extractor) not in (FlattenExtractor, NatureCNN, CombinedExtractor):
        raise cannot_export(
            f"the features extractor {type(extractor).__name__}",
            "Use that of MlpPolicy, CnnPolicy or MultiInputPolicy.",
        )
    parts: list[tuple[Any, nn.Module]] = [(None, extractor)]
    if isinstance(extractor, CombinedExtractor):
        parts = list(extractor.extractors.items())
    features = []
    for key, layers in parts:
        space = owner.observation_space if key is None else owner.observation_space[key]
        value = values[key]
        if owner.normalize_images and is_image_space(space):
            value = graph.apply("Mul", value, PIXEL_SCALE)
        features.append(_write(graph, [layers], value))
    return graph.join(features)


def _write(graph: Graph, layers: Iterable[nn.Module], value: str) -> str:
    for layer in layers:
        if type(layer) in (nn.Sequential, NatureCNN, FlattenExtractor):
            value = _write(graph, layer.children(), value)
        elif type(layer) in (nn.Linear, nn.Conv2d, *PLAIN_OPERATORS):
            value = write_layers(graph, [layer], value)
        elif isinstance(layer, nn.LeakyReLU):
            value = graph.apply("LeakyRelu", value, alpha=layer.negative_slope)
        elif isinstance(layer, nn.ELU):
            value = graph.apply("Elu", value, alpha=layer.alpha)
        elif isinstance(layer, nn.SiLU):
            value = graph.apply("Mul", value, graph.apply("Sigmoid", value))
        else:
            raise cannot_export(
                f"a {type(layer).__name__} layer",
                "The activations that can are Tanh, ReLU, LeakyReLU, ELU and SiLU.",
            )
    return value
