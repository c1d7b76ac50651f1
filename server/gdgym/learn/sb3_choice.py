"""Writes how the outputs of a stable-baselines3 policy become an action."""

import math

import numpy as np
from onnx import TensorProto

from gdgym.envs.actions import ActionLayout
from gdgym.learn.export import write_masked_choice
from gdgym.learn.graph import Graph
from gdgym.learn.sb3_network import Head


def write_choice(graph: Graph, actions: ActionLayout, head: Head) -> None:
    """Adds the file's last inputs, and its outputs."""
    spec = actions.spec
    noise = graph.input("noise", [spec.noise_width])
    if actions.has_choices:
        action, distribution = _write_choices(graph, actions, head.outputs, noise)
    else:
        distribution = head.outputs
        action = graph.apply("Add", distribution, graph.apply("Mul", noise, head.spread))
        if head.squashed:
            action, distribution = graph.apply("Tanh", action), graph.apply("Tanh", distribution)
        action = graph.apply("Clip", action, -1.0, 1.0)
    graph.output("action", action, spec.action_width)
    graph.output("distribution", distribution, spec.noise_width)


def _write_choices(graph: Graph, actions: ActionLayout, logits: str, noise: str) -> tuple[str, str]:
    spec, levels = actions.spec, actions.levels or 0
    mask = graph.input("mask", [spec.mask_width]) if spec.mask_width else ""
    width = spec.mask_width + levels * (spec.noise_width - spec.mask_width)
    parts, at = [], 0
    for branch, place in zip(spec.actions, spec.places, strict=True):
        size = branch.size if branch.is_discrete else levels
        for start in range(place.output.start, place.output.start + branch.width):
            own = graph.columns(logits, slice(at, at + size), width)
            at += size
            if branch.is_discrete:
                own_noise = graph.columns(noise, place.output, spec.noise_width)
                own_mask = graph.columns(mask, place.own, spec.mask_width)
                parts.append((write_masked_choice(graph, own, own_noise, own_mask), own))
            else:
                own_noise = graph.columns(noise, slice(start, start + 1), spec.noise_width)
                parts.append(_write_level(graph, own, own_noise, levels))
    return graph.join([part[0] for part in parts]), graph.join([part[1] for part in parts])


def _write_level(graph: Graph, logits: str, noise: str, levels: int) -> tuple[str, str]:
    """A continuous value that is one of some levels, and its mean.

    The game has one normal number for it. The level drawn is the one at the same quantile, except
    that 0, as for every branch, gives the best.
    """
    chances = graph.apply("Softmax", logits, axis=1)
    # With both sides scaled from -1 to 1, as the error function is.
    below = graph.apply("MatMul", chances, 2 * np.triu(np.ones((levels, levels - 1), np.float32)))
    quantile = graph.apply("Erf", graph.apply("Mul", noise, math.sqrt(0.5)))
    passed = graph.apply("Less", graph.apply("Sub", below, 1.0), quantile)
    passed = graph.apply("Cast", passed, to=TensorProto.FLOAT)
    drawn = graph.apply("MatMul", passed, np.ones((levels - 1, 1), np.float32))
    best = graph.apply("ArgMax", logits, axis=1, keepdims=1)
    best = graph.apply("Cast", best, to=TensorProto.FLOAT)
    level = graph.apply("Where", graph.apply("Equal", noise, 0.0), best, drawn)
    value = graph.apply("Sub", graph.apply("Mul", level, 2 / (levels - 1)), 1.0)
    values = np.linspace(-1, 1, levels, dtype=np.float32)[:, None]
    return value, graph.apply("MatMul", chances, values)
