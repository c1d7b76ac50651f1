"""Each operator agrees with onnxruntime: unrolled, looped, and folded into a constant."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from inference import layers
from inference.graphs import Graph
from inference.runtime import assert_matches_onnxruntime

END = np.iinfo(np.int64).max
PLAIN = """
    Abs ArgMax Clip Elu Flatten Identity LeakyRelu LogSoftmax Neg Relu Shape Sigmoid Softmax Tanh
    Transpose ArgMin Atan Ceil Celu Cos Dropout Erf Floor GlobalAveragePool GlobalMaxPool
    HardSigmoid HardSwish ReduceMax ReduceMean Round Selu Sign Sin Size Softplus Softsign Trilu
"""


def whole(g, x):
    return g.add("Cast", g.add("Mul", x, 5.0), to=TensorProto.INT64)


def matrix(g, x):
    return g.add("Flatten", x, axis=2)


def reused(g, x):
    for _ in range(40):
        x = g.add("Mul", g.add("Add", x, g.add("Identity", x)), 0.5)
    return x


def branched(g, x):
    """The branch reads a convolution whose only other reader would fuse with it."""
    plain = layers.conv(g, x, 3, 2, [2])
    rectified = g.add("Relu", plain)
    port = helper.make_tensor_value_info("inner", TensorProto.FLOAT, None)
    branches = {
        name: helper.make_graph([helper.make_node(operator, [plain], ["inner"])], name, [], [port])
        for name, operator in (("then_branch", "Abs"), ("else_branch", "Neg"))
    }
    return rectified, *(g.add("If", np.array(flag), **branches) for flag in (True, False))


def chained(g, x):
    for _ in range(600):
        x = g.add("Neg", x)
    return x


# Each takes a graph, a tensor of shape [2, 3, n], and n. A name may end in its opset.
OPERATORS = {
    **{name: lambda g, x, n, name=name: g.add(name, x) for name in PLAIN.split()},
    "Exp": lambda g, x, n: g.add("Exp", g.add("Tanh", x)),
    "Log": lambda g, x, n: g.add("Log", g.add("Abs", x)),
    "Sqrt": lambda g, x, n: g.add("Sqrt", g.add("Abs", x)),
    "Elu alpha": lambda g, x, n: g.add("Elu", x, alpha=0.3),
    "LeakyRelu alpha": lambda g, x, n: g.add("LeakyRelu", x, alpha=1.5),
    "Add both ways": lambda g, x, n: g.add("Add", g.normal(2, 1, 3, 1), x),
    "Sub from scalar": lambda g, x, n: g.add("Sub", 2.0, x),
    "Mul by itself": lambda g, x, n: g.add("Mul", *[g.add("Tanh", x)] * 2),
    "Mul by element": lambda g, x, n: g.add(
        "Mul", x, g.add("Gather", g.add("Reshape", x, [-1]), 5)
    ),
    "Div": lambda g, x, n: g.add("Div", x, np.abs(g.normal(n)) + 1),
    "Div integers": lambda g, x, n: g.add("Div", whole(g, x), -3),
    "Cast to integer": lambda g, x, n: whole(g, x),
    "CastLike": lambda g, x, n: g.add("CastLike", g.add("Mul", x, 5.0), np.int32(0)),
    "Cast to bool": lambda g, x, n: g.add("Cast", whole(g, x), to=TensorProto.BOOL),
    "Clip above": lambda g, x, n: g.add("Clip", x, "", 0.3),
    "Clip crossed": lambda g, x, n: g.add("Clip", x, 0.5, -0.5),
    "Clip @9": lambda g, x, n: g.add("Clip", x, min=-0.2, max=0.4),
    "Gemm scaled": lambda g, x, n: g.add(
        "Gemm", matrix(g, x), g.normal(n, 7, scale=0.1), g.normal(6, 1), alpha=0.5, beta=-2.0
    ),
    "Gemm transposed": lambda g, x, n: g.add(
        "Gemm", matrix(g, x), g.normal(5, 6), transA=1, transB=1
    ),
    "Gemm after infinite spare lanes": lambda g, x, n: g.dense(
        g.add("Div", 1.0, g.add("Add", g.add("Flatten", x, axis=0), g.normal(6 * n) + 9)), 6 * n, 3
    ),
    "MatMul": lambda g, x, n: g.add("MatMul", x, g.normal(n, 9, scale=0.1)),
    "MatMul one row": lambda g, x, n: g.add(
        "MatMul", g.add("Reshape", x, [-1]), g.normal(6 * n, 133, scale=0.03)
    ),
    "MatMul vector": lambda g, x, n: g.add("MatMul", x, g.normal(n, scale=0.1)),
    "Reshape": lambda g, x, n: g.add("Transpose", g.add("Reshape", x, [0, -1, 3])),
    "Squeeze": lambda g, x, n: g.add(
        "Shape", g.add("Squeeze", g.add("Unsqueeze", x, [-1, 0]), [0])
    ),
    "Squeeze @11": lambda g, x, n: g.add(
        "Shape", g.add("Squeeze", g.add("Unsqueeze", x, axes=[1, 3]))
    ),
    "Transpose perm": lambda g, x, n: g.add("Transpose", x, perm=[1, 2, 0]),
    "Expand": lambda g, x, n: g.add("Expand", x, [2, 1, 1, 1]),
    "Shape part": lambda g, x, n: g.add("Shape", x, start=-2, end=9),
    "Constant": lambda g, x, n: g.add(
        "Add", x, g.add("Constant", value_floats=g.normal(n).tolist())
    ),
    "Constant integers": lambda g, x, n: g.add(
        "Gather", x, g.add("Constant", value_ints=[1, 0, 1])
    ),
    "ConstantOfShape": lambda g, x, n: g.add(
        "ConstantOfShape", g.add("Shape", x), value=numpy_helper.from_array(np.int32([-7]))
    ),
    "Concat": lambda g, x, n: g.add("Concat", x, g.normal(2, 1, n), g.add("Neg", x), axis=-2),
    "Concat first axis": lambda g, x, n: g.add("Concat", g.add("Neg", x), x, axis=0),
    "Gather": lambda g, x, n: g.add("Gather", x, [[-1, 0], [1, 1]], axis=1),
    "Slice to the end": lambda g, x, n: g.add("Slice", x, [1], [END]),
    "Slice backwards": lambda g, x, n: g.add("Slice", x, [-1, 0], [-END, 9], [2, 1], [-2, 2]),
    "Slice @9": lambda g, x, n: g.add("Slice", x, starts=[1], ends=[-1], axes=[2]),
    "Split": lambda g, x, n: g.add("Split", x, [2, n - 2], axis=2, outputs=2),
    "Split @11": lambda g, x, n: g.add("Split", x, split=[1, 2], axis=1, outputs=2),
    "Split unevenly @18": lambda g, x, n: g.add("Split", x, axis=-1, num_outputs=2, outputs=2),
    "Softmax inner axis": lambda g, x, n: g.add("Softmax", g.add("Mul", x, 200.0), axis=1),
    "Softmax @11": lambda g, x, n: g.add("Softmax", x),
    **{
        f"ArgMax ties {last} {len(shape)}": lambda g, x, n, last=last, shape=shape: g.add(
            "ArgMax",
            g.add("Reshape", g.add("Clip", x, -9.0, 0.2), shape),
            keepdims=0,
            select_last_index=last,
        )
        for last in (0, 1)
        for shape in ([-1], [6, -1])
    },
    "Gelu @20": lambda g, x, n: g.add("Gelu", x),
    "Mish @18": lambda g, x, n: g.add("Mish", g.add("Mul", x, 3.0)),
    "PRelu": lambda g, x, n: g.add("PRelu", x, g.normal(3, 1)),
    "Pow": lambda g, x, n: g.add("Pow", g.add("Tanh", x), 3),
    "Mod": lambda g, x, n: g.add("Mod", whole(g, x), -3),
    "Mean": lambda g, x, n: g.add("Mean", x, g.add("Max", x, g.normal(n)), g.normal(2, 3, n)),
    "Where": lambda g, x, n: g.add("Where", g.add("Not", g.add("Less", x, g.normal(n))), x, 2.0),
    "ReduceL2": lambda g, x, n: g.add("ReduceL2", x, axes=[0, 2], keepdims=0),
    "ReduceSum": lambda g, x, n: g.add("ReduceSum", x, [1]),
    "LayerNormalization": lambda g, x, n: g.add("LayerNormalization", x, g.normal(n), outputs=3),
    "InstanceNormalization": lambda g, x, n: g.add("InstanceNormalization", x, *g.normal(2, 3)),
    "BatchNormalization": lambda g, x, n: layers.batch_norm(g, x, 3),
    "Conv": lambda g, x, n: g.add("Relu", layers.conv(g, x, 3, 2, [2], pads=[1, 0])),
    "Conv of padding only": lambda g, x, n: layers.conv(
        g, x, 3, 2, [1], pads=[200, 0], strides=[150]
    ),
    "Conv missing the input": lambda g, x, n: layers.conv(
        g, x, 3, 2, [1], pads=[2, 0], strides=[150]
    ),
    "MaxPool": lambda g, x, n: g.add("MaxPool", x, kernel_shape=[2], dilations=[2]),
    "GRU": lambda g, x, n: layers.recurrent(g, "GRU", x, n, 2),
    "MatMul computed": lambda g, x, n: g.add(
        "MatMul", g.add("Mul", x, 0.1), g.add("Transpose", x, perm=[0, 2, 1])
    ),
    "Pad": lambda g, x, n: g.add("Pad", x, [0, 1, -1, 1, 0, 2], 1.5),
    "Pad reflect": lambda g, x, n: g.add("Pad", x, [0, 2, 1, 0, 0, 3], mode="reflect"),
    "Tile": lambda g, x, n: g.add("Tile", x, [1, 2, 3]),
    "Range": lambda g, x, n: g.add("Add", whole(g, x), g.add("Range", 2 * n, 0, -2)),
    "OneHot": lambda g, x, n: g.add("OneHot", whole(g, x), 4, np.float32([-1, 2]), axis=1),
    "Gather computed": lambda g, x, n: g.add("Gather", x, g.add("ArgMax", x, axis=1), axis=1),
    "GatherElements": lambda g, x, n: g.add(
        "GatherElements", x, g.add("ArgMax", x, axis=2), axis=2
    ),
    "If": lambda g, x, n: branched(g, x),
    "Attention @23": lambda g, x, n: g.add(
        "Attention", *[g.add("Unsqueeze", x, [0])] * 3, g.normal(3, 3), is_causal=1
    ),
    "results read twice": lambda g, x, n: reused(g, x),
    "a long chain": lambda g, x, n: chained(g, x),
}
FORMS = {"unrolled": 5, "looped": 101, "folded": 7}


def build(name, form):
    g = Graph(opset=int(name.partition("@")[2] or 17))
    n = FORMS[form]
    x = g.add("Identity", g.normal(2, 3, n)) if form == "folded" else g.input("x", 2, 3, n)
    outputs = OPERATORS[name](g, x, n)
    return g.case(*([outputs] if isinstance(outputs, str) else outputs))


@pytest.fixture(scope="module")
def results(runtime):
    return runtime.run({(name, form): build(name, form) for name in OPERATORS for form in FORMS})


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", OPERATORS)
def test_operator_matches_onnxruntime(results, name, form):
    assert_matches_onnxruntime(results[name, form])


def test_tanh_is_accurate_everywhere(runtime):
    x = np.float32([*np.linspace(-12, 12, 20_001), 0, 1e-30, 1e30, -np.inf, np.inf, np.nan])
    g = Graph()
    case = g.case(g.add("Tanh", g.input("x", x.size, draw=lambda _: x)))
    (y,) = runtime.run({"tanh": case})["tanh"].outputs[0].values()
    np.testing.assert_allclose(y, np.tanh(np.float64(x)), rtol=3e-7, atol=0)
    assert np.nanmax(np.abs(y)) <= 1
