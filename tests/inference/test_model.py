"""What RLModel promises its callers."""

from dataclasses import replace

import numpy as np
import pytest
from onnx import helper

from inference.graphs import Graph, policy
from inference.runtime import Case, assert_matches_onnxruntime

POLICY = policy(0, [[5], [2, 3]], [8], discrete=(3,), memory=4)
ROW = POLICY.rows[0]
AWKWARD_NAME = 'é"\n\tOS.crash("") # {x} %s'
MISFITS = {
    "'noise' is missing": {name: ROW[name] for name in ROW if name != "noise"},
    "'obs1' has 7 values. Pass a PackedFloat32Array of 6": ROW | {"obs1": np.zeros(7)},
    "'obs0' is of type Array": ROW | {"obs0": [0.0] * 5},
}


def labelled():
    g = Graph()
    model = g.model(g.add("Neg", g.input(AWKWARD_NAME, "batch", 2)), AWKWARD_NAME)
    helper.set_model_props(model, {"spec": '{"name": "żółw 🐢"}', "empty": ""})
    return Case(model.SerializeToString(), [{AWKWARD_NAME: np.float32([[1, 2]])}])


def passing_through():
    g = Graph()
    image = g.input("image", "batch", 3, draw=lambda *shape: np.full(shape, 200, np.uint8))
    return g.case(g.add("Cast", image, to=1), g.add("Identity", g.normal(3)), how="scribble")


@pytest.fixture(scope="module")
def results(runtime):
    (runtime.project / "policy.onnx").write_bytes(POLICY.model)
    return runtime.run(
        {how: replace(POLICY, how=how) for how in ("file", "bytes", "saved", "ordered")}
        | {cause: replace(POLICY, rows=[row, ROW]) for cause, row in MISFITS.items()}
        | {
            "res": replace(POLICY, model="res://policy.onnx"),
            "labelled": labelled(),
            "passing through": passing_through(),
            "too few": replace(POLICY, rows=[{"obs0": ROW["obs0"]}], how="ordered"),
            "blank": Case("", [{}], how="blank"),
        }
    )


@pytest.mark.parametrize("how", ["file", "bytes", "saved", "ordered", "res"])
def test_every_way_to_load_and_run_agrees(results, how):
    assert_matches_onnxruntime(replace(results[how], case=POLICY))


def test_sizes_are_in_the_order_of_the_file(results):
    sizes = [("obs0", 5), ("obs1", 6), ("memory", 4), ("noise", 5), ("mask", 3)]
    assert list(results["file"].input_sizes.items()) == sizes
    assert list(results["file"].output_sizes.values()) == [3, 4]


def test_any_text_works_as_a_name_or_as_metadata(results):
    assert_matches_onnxruntime(results["labelled"])
    assert results["labelled"].metadata == {"spec": '{"name": "żółw 🐢"}', "empty": ""}


def test_changing_a_result_changes_neither_the_inputs_nor_the_model(results):
    assert_matches_onnxruntime(results["passing through"])


@pytest.mark.parametrize("cause", MISFITS)
def test_a_bad_input_is_one_error_and_the_next_run_works(results, cause):
    (error,) = results[cause].errors
    assert error.startswith("gdgym: ") and cause in error and results[cause].path in error
    refused, outputs = results[cause].outputs
    assert refused == {}
    np.testing.assert_equal(outputs, results["file"].outputs[0])


@pytest.mark.parametrize(
    ("name", "cause"), [("too few", "given 1 inputs"), ("blank", "holds no network")]
)
def test_a_run_that_cannot_start_is_one_error(results, name, cause):
    (error,) = results[name].errors
    assert cause in error
    assert results[name].outputs == [{}]
