"""Stand-ins for solvers and models, so that a bench needs no engine."""

from contextlib import nullcontext
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from gdgym.learn.model_file import METADATA_KEY, ModelCard
from gdgym.mapf.bench import trial
from gdgym.mapf.solvers import Solver
from gdgym.spec import BehaviorSpec, Branch, Observation


def solve_with(monkeypatch, plan):
    """Every solver becomes `plan`. The list fills with the settings that each is opened with."""
    opened = []

    def open_solver(settings):
        opened.append(settings)
        return nullcontext(Solver(plan))

    monkeypatch.setattr(trial, "open_solver", open_solver)
    return opened


def write_model(file, solver, note=""):
    """It names its solver, and cannot play. `note` changes its content."""
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "policy", [x], [y])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    behavior = BehaviorSpec(
        name=solver,
        observations=[Observation(name="x", shape=[1])],
        actions=[Branch(name="move", kind="discrete", size=5)],
        period=0,
    )
    card = ModelCard(behavior=behavior, sample=False)
    helper.set_model_props(model, {METADATA_KEY: card.model_dump_json(), "note": note})
    onnx.save(model, file)
    return Path(file)
