"""Runs batches of cases through RLModel, in a project that holds nothing else."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnxruntime

ADDON = Path(__file__).parents[2] / "godot_project/addons/gdgym/inference"

# Every warning that is on by default and could apply is an error here, so none goes unnoticed.
WARNINGS = """
    confusable_local_declaration confusable_local_usage incompatible_ternary
    int_as_enum_without_cast integer_division missing_tool narrowing_conversion
    shadowed_global_identifier shadowed_variable shadowed_variable_base_class standalone_expression
    static_called_on_instance unassigned_variable unreachable_code untyped_declaration
    unused_local_constant unused_parameter unused_private_class_variable unused_variable
"""
SETTINGS = """config_version=5
[application]
run/main_scene="res://runner.tscn"
[debug]
gdscript/warnings/directory_rules={"res://addons": 1}
""" + "".join(f"gdscript/warnings/{name}=2\n" for name in WARNINGS.split())
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://runner.gd" id="1"]
[node name="Runner" type="Node"]
script = ExtResource("1")
"""


@dataclass(frozen=True)
class Case:
    """A model (its bytes, or a path), rows to run, and `how` runner.gd should go about it."""

    model: bytes | str
    rows: list[dict] = field(default_factory=list)
    how: str = "file"


@dataclass(frozen=True)
class Result:
    case: Case
    path: str
    loaded: bool
    errors: list[str]
    outputs: list[dict[str, np.ndarray]]
    input_sizes: dict[str, int] | None = None
    output_sizes: dict[str, int] | None = None
    metadata: dict[str, str] | None = None


class Runtime:
    """A temporary project with a copy of the inference folder."""

    def __init__(self, godot: Path, project: Path, is_template: bool = False):
        self.project = project
        self._command = [str(godot), "--headless", "--path", str(project)]
        if is_template:
            # A template runs only the project that is beside it.
            self._command = [str(shutil.copy(godot, project)), "--headless"]
        shutil.copytree(ADDON, project / "addons/gdgym/inference")
        shutil.copy(Path(__file__).with_name("runner.gd"), project)
        (project / "project.godot").write_text(SETTINGS)
        (project / "runner.tscn").write_text(SCENE)
        # Registers the one global class by hand, which saves the seconds that an import takes.
        (project / ".godot").mkdir()
        (project / ".godot/global_script_class_cache.cfg").write_text(
            'list=[{"base": &"Resource", "class": &"RLModel", "icon": "", "is_abstract": false, '
            '"is_tool": true, "language": &"GDScript", '
            '"path": "res://addons/gdgym/inference/rl_model.gd"}]\n'
        )

    def run(self, cases: dict[str, Case]) -> dict[str, Result]:
        """Runs all the cases in one launch of the engine."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            requests = [
                _request(case, folder / f"{n}.onnx") for n, case in enumerate(cases.values())
            ]
            (folder / "cases.json").write_text(json.dumps(requests))
            done = subprocess.run(
                [*self._command, "--quit-after", "2", "--", name],
                capture_output=True,
                errors="replace",
                timeout=120,
                cwd=self.project,
            )
            log = done.stdout + done.stderr
            assert done.returncode == 0, log[-4000:]
            for symptom in ("SCRIPT ERROR", "leaked", "still in use"):
                assert symptom not in log, log[log.find(symptom) :][:2000]
            replies = json.loads((folder / "results.json").read_text(), strict=False)
        return {
            key: _result(case, request["path"], reply)
            for (key, case), request, reply in zip(cases.items(), requests, replies, strict=True)
        }


def assert_matches_onnxruntime(result: Result, tolerance: float = 1e-5) -> None:
    assert result.errors == []
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(result.case.model, options)
    names = [output.name for output in session.get_outputs()]
    assert result.outputs
    for row, outputs in zip(result.case.rows, result.outputs, strict=True):
        assert list(outputs) == names
        for name, expected in zip(names, session.run(None, row), strict=True):
            assert outputs[name].size == expected.size == result.output_sizes[name]
            np.testing.assert_allclose(
                outputs[name], expected.ravel(), rtol=0, atol=tolerance, err_msg=name
            )


def assert_refused(result: Result) -> None:
    assert not result.loaded
    assert len(result.errors) == 1, result.errors
    assert result.errors[0].startswith(f"gdgym: cannot load the model '{result.path}': ")


def _request(case: Case, path: Path) -> dict:
    if isinstance(case.model, bytes):
        path.write_bytes(case.model)
    rows = [
        {
            name: value.astype("<f4").tobytes().hex() if isinstance(value, np.ndarray) else value
            for name, value in row.items()
        }
        for row in case.rows
    ]
    where = str(path) if isinstance(case.model, bytes) else case.model
    return {"path": where, "rows": rows, "how": case.how}


def _result(case: Case, path: str, reply: dict) -> Result:
    outputs = [
        {name: np.frombuffer(bytes.fromhex(text), "<f4") for name, text in row.items()}
        for row in reply.pop("outputs", [])
    ]
    return Result(case=case, path=path, outputs=outputs, **reply)
