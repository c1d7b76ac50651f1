"""The onnx package's own tests of each operator: every one passes, or is refused for a reason."""

import copy
import re
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases

from inference.runtime import ADDON, Case, assert_refused

DOCS = Path(__file__).parents[2] / "docs/onnx.md"
CLAIMED = {
    name
    for family in (ADDON / "ops").glob("*.gd")
    for name in re.findall(r'^\t\t"([A-Z]\w*)":', family.read_text(), re.MULTILINE)
} | {"If"}
TYPES = {getattr(TensorProto, name) for name in ("FLOAT", "INT32", "INT64", "UINT8", "BOOL")}
# The inputs that have to be constant, by position.
CONSTANT = {
    "BatchNormalization": {1, 2, 3, 4},
    "ConstantOfShape": {0},
    "Conv": {1, 2},
    "Dropout": {2},
    "GRU": {1, 2, 4},
    "If": {0},
    "LSTM": {1, 2, 4},
    "Pad": {1, 3},
    "Range": {0, 1, 2},
    "Slice": {1, 2, 3, 4},
    **{name: {1} for name in CLAIMED if name.startswith("Reduce")},
    **{name: {1} for name in ("Expand", "OneHot", "Reshape", "Split", "Squeeze")},
    **{name: {1} for name in ("Tile", "Trilu", "Unsqueeze")},
}
NO_UINT8 = {"Add", "Div", "Max", "MaxPool", "Min", "Mod", "Mul", "Sub"}
# These have no case in the claimed types, so their float64 cases run in float32.
NARROWED = {"Cast", "CastLike", "ReduceLogSumExp"}


def arrays(values):
    return [
        numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)
        for value in values
    ]


def adapted(test):
    test = copy.deepcopy(test)
    graph = test.model.graph
    # A case names the opset in which its operator last changed, which may be long ago.
    test.model.opset_import[0].version = max(test.model.opset_import[0].version, 9)
    if graph.node[0].op_type in NARROWED:
        for port in [*graph.input, *graph.output]:
            if port.type.tensor_type.elem_type == TensorProto.DOUBLE:
                port.type.tensor_type.elem_type = TensorProto.FLOAT
        for attribute in graph.node[0].attribute:
            if attribute.name == "to" and attribute.i == TensorProto.DOUBLE:
                attribute.i = TensorProto.FLOAT
    if graph.node[0].op_type == "CastLike":
        # Only the type of the second input counts, and the cases leave it empty.
        graph.input[1].type.tensor_type.shape.dim[0].dim_value = 1
        test.data_sets = [([inputs[0], np.zeros(1)], outputs) for inputs, outputs in test.data_sets]
    return test


def exclusion(test):
    """Why the runtime does not claim this case, and what its error has to say. Or None."""
    graph = test.model.graph
    (node,) = graph.node
    settings = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    types = {port.type.tensor_type.elem_type for port in [*graph.input, *graph.output]}
    if not types <= TYPES:
        return (
            "Another element type, a sequence or an optional",
            "element type|no tensor shape|Sequence",
        )
    inputs, outputs = map(arrays, test.data_sets[0])
    trains = node.op_type == "Dropout" and len(inputs) == 3 and inputs[2]
    rules = [
        ("An empty tensor", "empty tensor", has_empty_tensor(node, inputs, outputs)),
        ("Arithmetic on uint8", "uint8", TensorProto.UINT8 in types and node.op_type in NO_UINT8),
        ("Training mode", "training mode", trains or settings.get("training_mode")),
        ("A window in three dimensions", "3 dimensions", len(settings.get("kernel_shape", [])) > 2),
        (
            "Attention in another form than torch's",
            "is not supported",
            node.op_type == "Attention" and not is_plain_attention(settings, inputs, node),
        ),
        ("The indices of MaxPool", "2 outputs", node.op_type == "MaxPool" and len(outputs) > 1),
    ]
    return next(((reason, error) for reason, error, applies in rules if applies), None)


def is_plain_attention(settings, inputs, node):
    query, key, *_ = inputs
    return (
        set(settings) <= {"is_causal", "scale"}
        and len(node.input) <= 4
        and len(node.output) == 1
        and query.shape[:-2] == key.shape[:-2]
        and all(mask.shape[-1] == key.shape[2] for mask in inputs[3:])
    )


def has_empty_tensor(node, inputs, outputs):
    constant = CONSTANT.get(node.op_type, ())
    if node.op_type in ("ConstantOfShape", "Shape"):
        return False
    return any(
        a.size == 0 for a in [*outputs, *(a for n, a in enumerate(inputs) if n not in constant)]
    )


def as_case(test):
    model = onnx.ModelProto()
    model.CopyFrom(test.model)
    (node,) = model.graph.node
    constant = {name for n, name in enumerate(node.input) if n in CONSTANT.get(node.op_type, ())}
    row = {}
    for port, value in zip(model.graph.input, test.data_sets[0][0], strict=True):
        if port.name in constant:
            model.graph.initializer.append(numpy_helper.from_array(*arrays([value]), port.name))
        elif not exclusion(test):
            (row[port.name],) = arrays([value])
    return Case(model.SerializeToString(), [row])


@pytest.fixture(scope="module")
def tests():
    with warnings.catch_warnings(action="ignore"):
        found = collect_testcases(None)
    return [
        adapted(test)
        for test in found
        if len(test.model.graph.node) == 1
        and test.model.graph.node[0].op_type in CLAIMED
        and "_expanded" not in test.name
    ]


@pytest.fixture(scope="module")
def results(runtime, tests):
    return runtime.run({test.name: as_case(test) for test in tests})


@pytest.mark.parametrize("operator", sorted(CLAIMED))
def test_each_case_passes_or_is_refused_for_its_reason(tests, results, operator):
    own = [test for test in tests if test.model.graph.node[0].op_type == operator]
    assert any(not exclusion(test) for test in own)
    for test in own:
        result = results[test.name]
        if excluded := exclusion(test):
            assert not result.loaded, test.name
            assert_refused(result)
            assert re.search(excluded[1], result.errors[0]), test.name
            continue
        assert result.errors == [], test.name
        expected = arrays(test.data_sets[0][1])
        for actual, wanted in zip(result.outputs[0].values(), expected, strict=True):
            np.testing.assert_allclose(
                actual, np.float32(wanted).ravel(), test.rtol, test.atol, err_msg=test.name
            )


def test_the_docs_list_exactly_the_operators_that_exist():
    table = DOCS.read_text().partition("## Operators")[2].partition("\n#")[0]
    rows = [line.split("|")[2] for line in table.splitlines() if line.startswith("|")]
    assert set(re.findall(r"\w+", " ".join(rows[2:]))) == CLAIMED


def test_the_docs_give_the_counts(tests):
    text = DOCS.read_text()
    if f"onnx {onnx.__version__}" not in text:
        pytest.skip("the docs count the cases of another release of onnx")
    counts = Counter((exclusion(test) or ["Passed"])[0] for test in tests)
    documented = re.findall(r"^\| (.+) \| (\d+) \|$", text.partition("## Tests")[2], re.MULTILINE)
    assert {reason: int(count) for reason, count in documented} == dict(counts)
