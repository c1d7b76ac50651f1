"""Damaged files never crash or hang the reader, in the editor or in a release build."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from inference import layers
from inference.graphs import policy
from inference.runtime import Case, assert_matches_onnxruntime, assert_refused
from inference.test_operators import OPERATORS, build

BALL_CHASE = Path(__file__).parents[2] / "models/ball_chase/ball_chase.onnx"
POLICY = policy(0, [[3], [2]], [3], discrete=(2,), memory=2)
LAYERS = [
    make(seed, 3) for make in (layers.random_conv, layers.random_recurrent) for seed in range(6)
]
EXTREMES = [-(2**63), -2, -1, 0, 1, 2, 3, 5, 2**31, 2**32 + 1, 2**63 - 1]


@pytest.fixture(params=["runtime", "release_runtime"])
def either_build(request):
    # The editor binary reports bad indices and nulls, which a release build may survive by luck.
    return request.getfixturevalue(request.param)


def change_byte(content, random):
    # Most of a file is weights, and changing those changes only the answer.
    weights = np.zeros(len(content), bool)
    for tensor in onnx.load_from_string(content).graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            start = content.find(tensor.raw_data)
            weights[start : start + len(tensor.raw_data)] = True
    damaged = bytearray(content)
    position = random.choice(np.flatnonzero(~weights))
    damaged[position] = random.choice([0, 1, 2, 3, 127, 255, damaged[position] ^ 1])
    return bytes(damaged)


def change_graph(content, random):
    """Leaves the file well formed, so that the damage reaches the operators."""
    model = onnx.load_from_string(content)
    graph = model.graph
    node = graph.node[random.integers(len(graph.node))]
    extreme = EXTREMES[random.integers(len(EXTREMES))]
    lists = [tensor for tensor in graph.initializer if tensor.data_type == onnx.TensorProto.INT64]
    kind = random.integers(4)
    if kind == 0 and node.attribute:
        attribute = node.attribute[random.integers(len(node.attribute))]
        attribute.i = extreme
        if attribute.ints:
            attribute.ints[random.integers(len(attribute.ints))] = extreme
    elif kind == 1 and lists:
        tensor = lists[random.integers(len(lists))]
        numbers = np.frombuffer(tensor.raw_data, np.int64).copy()
        numbers[random.integers(numbers.size)] = extreme
        tensor.raw_data = numbers.tobytes()
    elif kind == 2 and node.input:
        graph.initializer.add(
            name="empty", data_type=onnx.TensorProto.FLOAT, dims=[2, 0, 3][random.integers(2) :]
        )
        names = [port.name for port in [*graph.input, *graph.initializer]]
        node.input[random.integers(len(node.input))] = random.choice(["", *names])
    else:
        axes = graph.input[random.integers(len(graph.input))].type.tensor_type.shape.dim
        if random.integers(2):
            del axes[random.integers(len(axes)) :]
        else:
            axes[random.integers(len(axes))].dim_value = extreme
    return model.SerializeToString()


@pytest.fixture(scope="module")
def damaged():
    random = np.random.default_rng(0)
    models = [BALL_CHASE.read_bytes()] * 5 + [case.model for case in [POLICY, *LAYERS]] * 3
    models += [build(name, "unrolled").model for name in OPERATORS if "chain" not in name]
    return {
        index: Case(change(models[index // 2 % len(models)], random), how="zeros")
        for index, change in enumerate([change_byte, change_graph] * 1500)
    }


def test_an_intact_file_runs(either_build):
    for result in either_build.run(dict(enumerate([POLICY, *LAYERS]))).values():
        assert_matches_onnxruntime(result)


def test_a_file_cut_short_anywhere_is_refused(either_build):
    cases = {length: Case(POLICY.model[:length]) for length in range(len(POLICY.model))}
    for result in either_build.run(cases).values():
        assert_refused(result)


def test_a_damaged_file_is_refused_or_runs_cleanly(either_build, damaged):
    results = either_build.run(damaged).values()
    assert {result.loaded for result in results} == {True, False}
    for result in results:
        if not result.loaded:
            assert_refused(result)
            assert "does not compile" not in result.errors[0]
        elif result.outputs == [{}]:
            # Damage can put a computed index out of range, which only a run can find.
            (error,) = result.errors
            assert b"Gather" in result.case.model and "cannot run the model" in error
        else:
            assert result.errors == []
            sizes = {name: values.size for name, values in result.outputs[0].items()}
            assert sizes == result.output_sizes
