"""A file that cannot be run gets one error, which says why."""

import numpy as np
import pytest
from onnx import TensorProto, helper

from inference.graphs import Graph
from inference.runtime import Case, assert_refused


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
    "truncated or corrupt": b"<!DOCTYPE html>",
    "Git LFS pointer, not the model. Run `git lfs pull`": b"version https://git-lfs.github.com/spec/v1\n",
    "corrupt at byte": node("Relu", "x").replace(b"Relu", b"R\xed\xa0\x80"),
    "opset 8 is not": node("Relu", "x", opset=8),
    "opset 99 is not": node("Relu", "x", opset=99),
    "not supported: Einsum": node("Einsum", "x", equation="ij->ji"),
    "not supported: custom.Relu": node("Relu", "x", domain="custom"),
    "more than 4 deep": nested(20),
    "computing input 0 at run time": node("If", "x", shape=[1]),
    "attribute 'broadcast' is not": node("Add", "x", "x", broadcast=1),
    "attribute 'axis' has the wrong type": node("Flatten", "x", axis=1.0),
    "float64": node("Add", "x", np.ones(4)),
    "float16": node("Cast", "x", to=TensorProto.FLOAT16),
    "external data, in a separate file. Export one file, with external_data=False": edited(
        lambda m: setattr(m.graph.initializer[0], "data_location", 1)
    ),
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
    "computing input 1 at run time": node("Conv", "x", "x", shape=[1, 1, 3]),
    "do not fit the input": node("Conv", "x", ones(2, 3, 1), shape=[1, 2, 3]),
    "a window of 5 does not fit": node("MaxPool", "x", kernel_shape=[5], shape=[1, 2, 3]),
    "value 'mirror' of the attribute 'mode'": node("Pad", "x", [0, 1, 0, 1], mode="mirror"),
    "attribute 'clip' is not": node("GRU", "x", ones(1, 3, 1), ones(1, 3, 1), clip=1.0),
    "ends early": node(
        "GRU", "x", ones(1, 3, 1), ones(1, 3, 1), "", np.int32([1]), shape=[2, 1, 1]
    ),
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
    "limit of 33554432 computed values": node("Expand", "x", [2**24, 4]),
    "limit of 4096 nodes": edited(lambda m: m.graph.node.extend([m.graph.node[0]] * 4096)),
    "limit of 1073741824 multiply-adds": node("MatMul", "x", ones(512, 512), shape=[5000, 512]),
    "protobuf fields": b"\x08\x01" * 300_000,
    "names and metadata": edited(lambda m: helper.set_model_props(m, {"a": "a" * 2**22})),
}


@pytest.fixture(scope="module")
def results(runtime):
    return runtime.run({cause: Case(model) for cause, model in REFUSALS.items()})


@pytest.mark.parametrize("cause", REFUSALS)
def test_the_error_names_the_file_and_the_cause(results, cause):
    assert_refused(results[cause])
    assert cause in results[cause].errors[0]


def test_an_index_out_of_range_ends_only_that_run(runtime):
    g = Graph()
    index = g.input("index", 1, draw=lambda _: np.int64([0]))
    model = g.model(g.add("Gather", np.float32([5, 6, 7]), index)).SerializeToString()
    rows = [{"index": np.float32([value])} for value in (3, -4, np.nan, -1)]
    result = runtime.run({"lookup": Case(model, rows)})["lookup"]
    assert len(result.errors) == 3 and result.outputs[:3] == [{}] * 3
    assert [list(values) for values in result.outputs[3].values()] == [[7]]
