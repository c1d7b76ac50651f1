"""What torch's two exporters and godot-rl write gives the same answers as onnxruntime."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

from inference import exports
from inference.runtime import Case, assert_matches_onnxruntime

PEER_MODELS = Path(__file__).parents[3] / "shared/data/godot_rl_models"
NETWORKS = "mlp multi_input nature_cnn camera lstm gru cells norms residual attention"
BATCH = {"dynamic_axes": {"input0": {0: "batch"}}}
EXPORTS = {
    **{f"{name} dynamo": {"dynamo": True} for name in NETWORKS.split()},
    **{f"{name} script": BATCH for name in NETWORKS.split()},
    **{f"{name} opset 9": {"opset": 9} for name in ("camera", "lstm", "gru", "norms", "residual")},
    "residual unfolded": {"opset": 13, "do_constant_folding": False},
    "attention opset 14": {"opset": 14},
    "attention dynamo 23": {"dynamo": True, "opset": 23},
    "norms dynamo 23": {"dynamo": True, "opset": 23},
}


@pytest.fixture(scope="module")
def results(runtime):
    return runtime.run(
        {
            name: exports.export(getattr(exports, name.split()[0]), **options)
            for name, options in EXPORTS.items()
        }
    )


@pytest.mark.parametrize("name", EXPORTS)
def test_export_matches_onnxruntime(results, name):
    # onnxruntime's Attention refuses torch's broadcast mask, so it runs the older opset's file.
    reference = results[name.replace("attention dynamo 23", "attention dynamo")]
    assert_matches_onnxruntime(replace(results[name], case=reference.case), 1e-4)


def test_godot_rl_models_match_onnxruntime(runtime):
    paths = sorted(PEER_MODELS.glob("*.onnx"))
    if not paths:
        pytest.skip(f"needs godot-rl's example models in {PEER_MODELS}")
    random = np.random.default_rng(0)
    cases = {}
    for path in paths:
        shapes = {
            port.name: [axis.dim_value or 1 for axis in port.type.tensor_type.shape.dim]
            for port in onnx.load(path).graph.input
        }
        rows = [
            {name: np.float32(random.uniform(-1, 1, shape)) for name, shape in shapes.items()}
            for _ in range(5)
        ]
        cases[path.name] = Case(str(path), rows)
    for result in runtime.run(cases).values():
        assert_matches_onnxruntime(result, 1e-4)
