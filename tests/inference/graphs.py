"""Builds ONNX models for the tests."""

from itertools import pairwise

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from inference.runtime import Case


class Graph:
    """A model under construction, with seeded weights and seeded rows to run it on."""

    def __init__(self, seed=0, opset=17):
        self.random = np.random.default_rng(seed)
        self._opset = opset
        self._nodes, self._constants, self._inputs = [], [], []
        self._rows = [{} for _ in range(4)]

    def normal(self, *shape, scale=1.0):
        return np.asarray(self.random.normal(size=shape) * scale, np.float32)

    def input(self, name, *shape, draw=None):
        """Adds an input. A string in the shape is a dynamic dimension."""
        lengths = [1 if isinstance(length, str) else length for length in shape]
        for row in self._rows:
            row[name] = (draw or self.normal)(*lengths)
        kind = helper.np_dtype_to_tensor_dtype(self._rows[0][name].dtype)
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def add(self, operator, *inputs, outputs=1, **attributes):
        """Adds a node. Inputs that are not names become constants."""
        names = [f"t{len(self._nodes)}_{index}" for index in range(outputs)]
        sources = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, sources, names, **attributes))
        return names[0] if outputs == 1 else names

    def dense(self, x, inputs, outputs):
        weights = self.normal(outputs, inputs, scale=inputs**-0.5)
        return self.add("Gemm", x, weights, self.normal(outputs, scale=0.3), transB=1)

    def columns(self, x, start, count):
        return self.add("Slice", x, [start], [start + count], [1])

    def model(self, *outputs):
        ports = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, "test", self._inputs, ports, self._constants)
        opsets = [helper.make_opsetid("", self._opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def case(self, *outputs, how="file"):
        return Case(self.model(*outputs).SerializeToString(), self._rows, how)

    def _constant(self, value):
        array = np.float32(value) if type(value) is float else value
        self._constants.append(
            numpy_helper.from_array(np.asarray(array), f"c{len(self._constants)}")
        )
        return self._constants[-1].name


def policy(seed, shapes, hidden, activation="Tanh", continuous=(2,), discrete=(), memory=0):
    """A policy of the form that gdgym exports."""
    g = Graph(seed)
    parts = [
        g.add("Flatten", g.input(f"obs{n}", "batch", *shape)) for n, shape in enumerate(shapes)
    ]
    widths = [sum(int(np.prod(shape)) for shape in shapes), *hidden]
    x = g.add("Sub", g.add("Concat", *parts, axis=1), g.normal(widths[0]))
    x = g.add("Clip", g.add("Mul", x, np.abs(g.normal(widths[0])) + 0.5), -5.0, 5.0)
    for inputs, outputs in pairwise(widths):
        x = g.add(activation, g.dense(x, inputs, outputs))
    width, extras = widths[-1], []
    if memory:
        x = _gru_cell(g, x, width, memory)
        width, extras = memory, [x]
    noise = g.input("noise", "batch", sum(continuous) + sum(discrete))
    if discrete:
        mask = g.input(
            "mask", "batch", sum(discrete), draw=lambda *s: np.float32(g.normal(*s) > -0.7)
        )
    actions, start = [], 0
    for size in continuous:
        spread = g.add("Mul", np.abs(g.normal(size, scale=0.2)), g.columns(noise, start, size))
        actions.append(g.add("Clip", g.add("Add", g.dense(x, width, size), spread), -1.0, 1.0))
        start += size
    for size in discrete:
        allowed = g.columns(mask, start - sum(continuous), size)
        logits = g.add(
            "Add", g.dense(x, width, size), g.add("Mul", g.add("Sub", allowed, 1.0), 1e9)
        )
        choice = g.add("ArgMax", g.add("Add", logits, g.columns(noise, start, size)), axis=1)
        actions.append(g.add("Cast", choice, to=TensorProto.FLOAT))
        start += size
    return g.case(g.add("Concat", *actions, axis=1), *extras)


def _gru_cell(g, x, width, size):
    state = g.input("memory", "batch", size)
    fresh = g.add("Split", g.dense(x, width, 3 * size), axis=1, outputs=3)
    gates = g.dense(state, size, 3 * size)
    kept = [g.columns(gates, index * size, size) for index in range(3)]
    reset, update = (g.add("Sigmoid", g.add("Add", fresh[n], kept[n])) for n in range(2))
    candidate = g.add("Tanh", g.add("Add", fresh[2], g.add("Mul", reset, kept[2])))
    return g.add("Add", candidate, g.add("Mul", update, g.add("Sub", state, candidate)))
