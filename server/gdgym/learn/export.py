"""Turns a policy into one self-contained ONNX file.

The graph is written directly. torch's exporters take seconds, need further packages and change
between releases, and a run must not be lost to any of that. Every export is checked against torch.
"""

import copy
from collections.abc import Iterable

import numpy as np
from onnx import TensorProto
from torch import nn

from gdgym.bridge.frames import Observations
from gdgym.errors import GdgymError
from gdgym.learn.actions import MASK_PENALTY
from gdgym.learn.encoder import OBSERVATION_LIMIT, PIXEL_SCALE
from gdgym.learn.graph import Graph
from gdgym.learn.model_file import METADATA_KEY, ModelCard, ModelFile, input_name
from gdgym.learn.noise import draw_noise
from gdgym.learn.policy import Policy
from gdgym.learn.trunk import Skipped
from gdgym.spec import BehaviorSpec

CHECK_ROWS = 64
TOLERANCE = 1e-4
PLAIN_OPERATORS: dict[type, str] = {nn.Tanh: "Tanh", nn.ReLU: "Relu", nn.Flatten: "Flatten"}


def export_policy(policy: Policy, sample: bool) -> bytes:
    """The file's content, once onnxruntime has given the same actions from it as torch does."""
    card = ModelCard(behavior=policy.spec, sample=sample)
    metadata = card.model_dump_json(exclude={"behavior": {"labels"}})
    content = _write_graph(policy).to_bytes({METADATA_KEY: metadata})
    exact = copy.copy(policy)
    exact.in_16_bits = False
    _check(exact, ModelFile(content, "The export"))
    return content


def _write_graph(policy: Policy) -> Graph:
    spec, graph = policy.spec, Graph()
    observations = [graph.input(input_name(entry), entry.shape) for entry in spec.observations]
    noise = graph.input("noise", [spec.noise_width])
    mask = graph.input("mask", [spec.mask_width]) if spec.mask_width else ""

    value, next_state = write_network(graph, policy, observations)
    graph.output("action", _write_choice(graph, policy, value, noise, mask), spec.action_width)
    graph.output("distribution", value, spec.noise_width)
    if next_state:
        graph.output("next_memory", next_state, policy.state_size)
    return graph


def write_network(graph: Graph, policy: Policy, observations: list[str]) -> tuple[str, str]:
    """Returns the means and logits, and the next memory if there is one."""
    value = write_layers(graph, policy.trunk, _write_encoder(graph, policy, observations))
    next_state = ""
    if policy.memory:
        state = graph.input("memory", [policy.state_size])
        write = _write_lstm if isinstance(policy.memory, nn.LSTM) else _write_gru
        remembered, next_state = write(graph, policy.memory, value, state)
        value = remembered if policy.network.shared else graph.join([value, remembered])
    head = [*policy.layers.policy_net, policy.action_head]
    return write_layers(graph, head, value), next_state


def _write_encoder(graph: Graph, policy: Policy, observations: list[str]) -> str:
    encoder, parts = policy.encoder, []
    if encoder.plain_indices:
        flat = [
            observations[i]
            if len(policy.spec.observations[i].shape) == 1
            else graph.apply("Flatten", observations[i])
            for i in encoder.plain_indices
        ]
        value = graph.apply("Sub", graph.join(flat), encoder.normalizer.mean)
        value = graph.apply("Mul", value, encoder.normalizer.scale)
        value = graph.apply("Clip", value, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)
        parts.append(write_layers(graph, encoder.plain, value))
    for index, layers in zip(encoder.image_indices, encoder.images, strict=True):
        pixels = graph.apply("Mul", observations[index], PIXEL_SCALE)
        parts.append(write_layers(graph, layers.children(), pixels))
    return graph.join(parts)


def write_layers(graph: Graph, layers: Iterable[nn.Module], value: str) -> str:
    for layer in layers:
        if isinstance(layer, nn.Linear):
            value = graph.dense(value, layer.weight, layer.bias)
        elif isinstance(layer, nn.Conv2d):
            shape = {"strides": layer.stride, "pads": 2 * tuple(layer.padding)}
            value = graph.apply("Conv", value, *layer.parameters(), **shape)
        elif isinstance(layer, nn.MaxPool2d):
            sides = [layer.kernel_size] * 2
            value = graph.apply("MaxPool", value, kernel_shape=sides, strides=sides)
        elif isinstance(layer, Skipped):
            value = graph.apply("Add", value, write_layers(graph, layer.layers, value))
        else:
            value = graph.apply(PLAIN_OPERATORS[type(layer)], value)
    return value


def _gate(graph: Graph, cell: nn.RNNBase, index: int, side: str, source: str) -> str:
    """One gate's share of the product with the input ("ih") or with the state ("hh")."""
    rows = slice(index * cell.hidden_size, (index + 1) * cell.hidden_size)
    weight, bias = (cell.get_parameter(f"{kind}_{side}_l0")[rows] for kind in ("weight", "bias"))
    return graph.dense(source, weight, bias)


def _whole_gate(graph: Graph, cell: nn.RNNBase, index: int, value: str, state: str) -> str:
    halves = _gate(graph, cell, index, "ih", value), _gate(graph, cell, index, "hh", state)
    return graph.apply("Add", *halves)


def _write_gru(graph: Graph, gru: nn.RNNBase, value: str, state: str) -> tuple[str, str]:
    """Returns the output and the next state."""
    reset, keep = (graph.apply("Sigmoid", _whole_gate(graph, gru, i, value, state)) for i in (0, 1))
    recalled = graph.apply("Mul", reset, _gate(graph, gru, 2, "hh", state))
    fresh = graph.apply("Tanh", graph.apply("Add", _gate(graph, gru, 2, "ih", value), recalled))
    output = graph.apply("Add", fresh, graph.apply("Mul", keep, graph.apply("Sub", state, fresh)))
    return output, output


def _write_lstm(graph: Graph, lstm: nn.RNNBase, value: str, state: str) -> tuple[str, str]:
    size = lstm.hidden_size
    output, cell = (graph.columns(state, slice(at, at + size), 2 * size) for at in (0, size))
    admit, keep, fresh, show = (
        graph.apply(activation, _whole_gate(graph, lstm, index, value, output))
        for index, activation in enumerate(["Sigmoid", "Sigmoid", "Tanh", "Sigmoid"])
    )
    cell = graph.apply("Add", graph.apply("Mul", keep, cell), graph.apply("Mul", admit, fresh))
    output = graph.apply("Mul", show, graph.apply("Tanh", cell))
    return output, graph.join([output, cell])


def _write_choice(graph: Graph, policy: Policy, outputs: str, noise: str, mask: str) -> str:
    spec, parts = policy.spec, []
    for place in policy.distribution.places:
        own = graph.columns(outputs, place.output, spec.noise_width)
        own_noise = graph.columns(noise, place.output, spec.noise_width)
        if place.is_discrete:
            own_mask = graph.columns(mask, place.own, spec.mask_width)
            parts.append(write_masked_choice(graph, own, own_noise, own_mask))
        else:
            spread = graph.apply("Mul", own_noise, policy.distribution.log_std[place.own].exp())
            parts.append(graph.apply("Clip", graph.apply("Add", own, spread), -1.0, 1.0))
    return graph.join(parts)


def write_masked_choice(graph: Graph, logits: str, noise: str, mask: str) -> str:
    logits = graph.apply(
        "Add", logits, graph.apply("Mul", graph.apply("Sub", mask, 1.0), MASK_PENALTY)
    )
    best = graph.apply("ArgMax", graph.apply("Add", logits, noise), axis=1, keepdims=1)
    return graph.apply("Cast", best, to=TensorProto.FLOAT)


def random_masks(spec: BehaviorSpec, random: np.random.Generator) -> np.ndarray:
    masks = (random.random((CHECK_ROWS, spec.mask_width)) < 0.7).astype(np.uint8)
    for place in spec.places:
        if place.is_discrete:
            masks[:, place.own.start] |= ~masks[:, place.own].any(axis=1)
    return masks


def _check(policy: Policy, model: ModelFile) -> None:
    spec, random = policy.spec, np.random.default_rng(0)
    masks = random_masks(spec, random)
    inputs = (
        _typical_observations(policy, random),
        masks,
        random.uniform(-1, 1, (CHECK_ROWS, policy.state_size)).astype(np.float32),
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


def _typical_observations(policy: Policy, random: np.random.Generator) -> Observations:
    normalizer = policy.encoder.normalizer
    standard = random.standard_normal((CHECK_ROWS, len(normalizer.mean)), np.float32)
    plain = standard / normalizer.scale.numpy() + normalizer.mean.numpy()
    columns: Observations = []
    for entry in policy.spec.observations:
        if entry.is_image:
            columns.append(random.integers(0, 256, (CHECK_ROWS, entry.size), np.uint8))
        else:
            columns.append(plain[:, : entry.size])
            plain = plain[:, entry.size :]
    return columns
