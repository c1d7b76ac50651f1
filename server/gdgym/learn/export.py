"""Turns a policy into one self-contained ONNX file.

The graph is written directly. torch's exporters take seconds, need further packages and change
between releases, and a run must not be lost to any of that. Every export is checked against torch.
"""

import numpy as np
from onnx import TensorProto
from torch import nn

from gdgym.errors import GdgymError
from gdgym.learn.actions import MASK_PENALTY
from gdgym.learn.graph import Graph
from gdgym.learn.model_file import METADATA_KEY, ModelCard, ModelFile, input_name
from gdgym.learn.noise import draw_noise
from gdgym.learn.policy import OBSERVATION_LIMIT, Policy

CHECK_ROWS = 64
TOLERANCE = 1e-4


def export_policy(policy: Policy, sample: bool) -> bytes:
    """The file's content, once onnxruntime has given the same actions from it as torch does."""
    card = ModelCard(behavior=policy.spec, sample=sample)
    content = _write_graph(policy).to_bytes({METADATA_KEY: card.model_dump_json()})
    _check(policy, ModelFile(content, "The export"))
    return content


def _write_graph(policy: Policy) -> Graph:
    spec, graph = policy.spec, Graph()
    value = graph.join([graph.input(input_name(entry), entry.shape) for entry in spec.observations])
    noise = graph.input("noise", [spec.noise_width])
    mask = graph.input("mask", [spec.mask_width]) if spec.mask_width else ""

    value = graph.apply("Sub", value, policy.observation_normalizer.mean)
    value = graph.apply("Mul", value, policy.observation_normalizer.scale)
    value = graph.apply("Clip", value, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)
    remembered = ""
    if policy.memory:
        remembered = _write_gru(graph, policy.memory, value)
        value = graph.join([value, remembered])
    for layer in [*policy.layers.policy_net, policy.action_head]:
        if isinstance(layer, nn.Linear):
            value = graph.dense(value, layer.weight, layer.bias)
        else:
            value = graph.apply({nn.Tanh: "Tanh", nn.ReLU: "Relu"}[type(layer)], value)

    graph.output("action", _write_choice(graph, policy, value, noise, mask), spec.action_width)
    graph.output("distribution", value, spec.noise_width)
    if remembered:
        graph.output("next_memory", remembered, policy.network.memory)
    return graph


def _write_gru(graph: Graph, gru: nn.GRU, value: str) -> str:
    size = gru.hidden_size
    state = graph.input("memory", [size])
    weights = dict(gru.named_parameters())

    def gate(index: int, side: str, source: str) -> str:
        rows = slice(index * size, (index + 1) * size)
        return graph.dense(
            source, weights[f"weight_{side}_l0"][rows], weights[f"bias_{side}_l0"][rows]
        )

    reset, keep = (
        graph.apply("Sigmoid", graph.apply("Add", gate(i, "ih", value), gate(i, "hh", state)))
        for i in (0, 1)
    )
    recalled = graph.apply("Mul", reset, gate(2, "hh", state))
    fresh = graph.apply("Tanh", graph.apply("Add", gate(2, "ih", value), recalled))
    return graph.apply("Add", fresh, graph.apply("Mul", keep, graph.apply("Sub", state, fresh)))


def _write_choice(graph: Graph, policy: Policy, outputs: str, noise: str, mask: str) -> str:
    spec, parts = policy.spec, []
    for place in policy.distribution.places:
        own = graph.columns(outputs, place.output, spec.noise_width)
        own_noise = graph.columns(noise, place.output, spec.noise_width)
        if place.is_discrete:
            forbidden = graph.apply("Sub", graph.columns(mask, place.own, spec.mask_width), 1.0)
            logits = graph.apply("Add", own, graph.apply("Mul", forbidden, MASK_PENALTY))
            best = graph.apply("ArgMax", graph.apply("Add", logits, own_noise), axis=1, keepdims=1)
            parts.append(graph.apply("Cast", best, to=TensorProto.FLOAT))
        else:
            spread = graph.apply("Mul", own_noise, policy.distribution.log_std[place.own].exp())
            parts.append(graph.apply("Clip", graph.apply("Add", own, spread), -1.0, 1.0))
    return graph.join(parts)


def _check(policy: Policy, model: ModelFile) -> None:
    spec, random = policy.spec, np.random.default_rng(0)
    mean, scale = policy.observation_normalizer.mean, policy.observation_normalizer.scale
    typical = random.standard_normal((CHECK_ROWS, len(mean)), np.float32) / scale.numpy()
    edges = np.cumsum([entry.size for entry in spec.observations])[:-1]
    masks = (random.random((CHECK_ROWS, spec.mask_width)) < 0.7).astype(np.uint8)
    for place in policy.distribution.places:
        if place.is_discrete:
            masks[:, place.own.start] |= ~masks[:, place.own].any(axis=1)
    inputs = (
        np.split(typical + mean.numpy(), edges, axis=1),
        masks,
        random.uniform(-1, 1, (CHECK_ROWS, policy.network.memory)).astype(np.float32),
        draw_noise(spec, CHECK_ROWS, random),
    )
    expected = policy.decide(*inputs)
    error = np.abs(
        np.hstack(model.decide(*inputs)) - np.hstack([expected.actions, expected.states])
    )
    if not error.max() <= TOLERANCE:
        raise GdgymError(
            f'The export of "{spec.name}" differs from the trained policy by {error.max():.2g}, so '
            "no model file was replaced. The checkpoint is intact: please report this."
        )
