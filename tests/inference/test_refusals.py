"""A file that cannot be run gets one error, which says why."""

import numpy as np
import pytest
from onnx import TensorProto, helper

from inference.graphs import Graph, policy
from inference.runtime import Case
from inference.test_operators import OPERATORS, build

POLICY = policy(0, [[3], [2]], [3], discrete=(2,), memory=2).model


def node(operator, *inputs, shape=("batch", 4), edit=lambda model: None, opset=17, **attributes):
    g = Graph(opset=opset)
    g.input("x", *shape, draw=lambda *_: np.float32(0))
    outputs = g.add(operator, *inputs, **attributes)
    model = g.model(outputs if isinstance(outputs, str) else outputs[0])
    edit(model)
    return model.SerializeToString()


def edited(edit):
    return node("Add", "x", np.ones(4, np.float32), edit=edit)


def nested(depth):
    graph = helper.make_graph([], "leaf", [], [])
    for _ in range(depth):
        graph = helper.make_graph([helper.make_node("If", [], [], then_branch=graph)], "", [], [])
    return node("If", "x", then_branch=graph)


def ones(*shape):
    return np.ones(shape, np.float32)


REFUSALS = {
    "cannot be opened": "res://missing.onnx",
    "holds no graph": b"",
    "truncated or corrupt": b"version https://git-lfs.github.com/spec/v1\n",
    "corrupt at byte": node("Relu", "x").replace(b"Relu", b"R\xed\xa0\x80"),
    "opset 8 is not": node("Relu", "x", opset=8),
    "opset 99 is not": node("Relu", "x", opset=99),
    "not supported: Einsum": node("Einsum", "x", equation="ij->ji"),
    "not supported: custom.Relu": node("Relu", "x", domain="custom"),
    "not supported: If": nested(20),
    "attribute 'broadcast' is not": node("Add", "x", "x", broadcast=1),
    "attribute 'axis' has the wrong type": node("Flatten", "x", axis=1.0),
    "float64": node("Add", "x", np.ones(4)),
    "float16": node("Cast", "x", to=TensorProto.FLOAT16),
    "separate file": edited(lambda m: setattr(m.graph.initializer[0], "data_location", 1)),
    "does not fit the shape": edited(lambda m: m.graph.initializer[0].dims.append(2)),
    "no outputs": edited(lambda m: m.graph.ClearField("output")),
    "'t0_0' is used twice": edited(lambda m: m.graph.node.append(m.graph.node[0])),
    "'t0_0' is used before": node("Relu", "t0_0"),
    "an input is missing": node("Gemm", "x", ""),
    "too many inputs": node("Relu", "x", "x"),
    "2 outputs": node("Relu", "x", outputs=2),
    "different types": node("Add", "x", 1),
    "does not broadcast": node("Add", "x", ones(3)),
    "do not multiply": node("MatMul", "x", ones(3, 2)),
    "second input that is computed": node("Gemm", "x", "x", transB=1),
    "index that is computed": node("Reshape", "x", "x"),
    "cannot become": node("Reshape", "x", [3, -1]),
    "axis 2 does not exist": node("Softmax", "x", axis=2),
    "index 4 is outside": node("Gather", "x", 4, axis=1),
    "do not join": node("Concat", "x", ones(2, 2), axis=1),
    "do not make a slice": node("Slice", "x", [0], [4], [1], [0]),
    "do not add up": node("Split", "x", [3, 3], axis=1, outputs=2),
    "an empty tensor": node("Slice", "x", [2], [2], [1]),
    "integer beyond": node("Add", 2**24 + 1, 1),
    "more than 8 dimensions": node("Relu", "x", shape=[1] * 9),
    "limit of 134217728 values": node("Expand", "x", [2**62, 2**62, 1]),
    "limit of 8388608 computed values": node("Expand", "x", [2**22, 4]),
    "limit of 4096 nodes": edited(lambda m: m.graph.node.extend([m.graph.node[0]] * 4096)),
    "limit of 33554432 multiply-adds": node("MatMul", "x", ones(512, 512), shape=[200, 512]),
    "protobuf fields": b"\x08\x01" * 300_000,
    "names and metadata": edited(lambda m: helper.set_model_props(m, {"a": "a" * 2**22})),
}


@pytest.fixture(scope="module")
def results(runtime):
    return runtime.run({cause: Case(model) for cause, model in REFUSALS.items()})


def assert_refused(result):
    assert not result.loaded
    assert len(result.errors) == 1, result.errors
    assert result.errors[0].startswith(f"gdgym: cannot load the model '{result.path}': ")


@pytest.mark.parametrize("cause", REFUSALS)
def test_the_error_names_the_file_and_the_cause(results, cause):
    assert_refused(results[cause])
    assert cause in results[cause].errors[0]


def test_a_file_cut_short_anywhere_is_refused(runtime):
    cases = {length: Case(POLICY[:length]) for length in range(len(POLICY))}
    for result in runtime.run(cases).values():
        assert_refused(result)


def test_a_damaged_file_is_refused_or_runs_cleanly(runtime):
    # The editor binary reports the bad indices and nulls that would crash a release build.
    random = np.random.default_rng(0)
    models = [build(name, "unrolled").model for name in OPERATORS]
    models = [POLICY] * 10 + [model for model in models if len(model) < 1000]
    cases = {}
    for index in range(2000):
        damaged = bytearray(models[index % len(models)])
        position = random.integers(len(damaged))
        damaged[position] = random.choice([0, 1, 2, 3, 127, 255, damaged[position] ^ 1])
        cases[index] = Case(bytes(damaged), how="zeros")
    results = runtime.run(cases).values()
    assert {result.loaded for result in results} == {True, False}
    for result in results:
        if result.loaded:
            assert result.errors == []
            sizes = {name: values.size for name, values in result.outputs[0].items()}
            assert sizes == result.output_sizes
        else:
            assert_refused(result)
