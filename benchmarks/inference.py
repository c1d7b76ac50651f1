"""RLModel beside onnxruntime, on one thread in the editor binary. Run it on an idle machine."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import timeit
import warnings
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from report import Report
from torch import Tensor, nn

from gdgym.engine.find import find_godot
from gdgym.learn.export import export_policy
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings
from gdgym.spec import BehaviorSpec, Branch, Observation

RUNTIME = Path(__file__).parents[1] / "godot_project/addons/gdgym/inference"
RUNNER = Path(__file__).with_name("inference_runner.gd")
CLASS_CACHE = (
    'list=[{"base": &"Resource", "class": &"RLModel", "icon": "", "is_abstract": false, '
    '"is_tool": true, "language": &"GDScript", "path": "res://inference/rl_model.gd"}]\n'
)
DENSE_LAYERS = [(64, 64), (256, 256), (512, 512), (3136, 512)]
# Input channels, filters, window, stride, padding, and the side of the image.
CONV_LAYERS = [
    (1, 16, 3, 1, 1, 32),
    (1, 16, 8, 4, 0, 64),
    (3, 16, 3, 2, 1, 64),
    (3, 32, 5, 2, 0, 64),
    (4, 32, 8, 4, 0, 84),
    (32, 64, 4, 2, 0, 20),
    (64, 64, 3, 1, 0, 9),
    (128, 128, 3, 1, 1, 10),
]


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    load: float
    run: float
    """The median."""
    best_run: float


class Board(nn.Module):
    """3 x 3 convolutions on a 10 x 10 board, and an LSTM."""

    def __init__(self) -> None:
        super().__init__()
        channels = [16, 128, 128, *[256] * 6]
        self.layers = nn.Sequential()
        for inputs, filters in pairwise(channels):
            self.layers.extend([nn.Conv2d(inputs, filters, 3, padding=1), nn.ReLU()])
        self.memory = nn.LSTM(256, 512)

    def forward(self, board: Tensor) -> Tensor:
        remembered: Tensor = self.memory(self.layers(board).mean((2, 3))[None])[0]
        return remembered


def from_torch(network: nn.Module, *shape: int) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network.eval(), (torch.zeros(1, *shape),), file, dynamo=False)
    return file.getvalue()


def from_gdgym(inputs: int, network: NetworkSettings) -> bytes:
    spec = BehaviorSpec(
        name="benchmark",
        observations=(Observation(name="state", shape=(inputs,)),),
        actions=(Branch(name="move", kind="continuous", size=2),),
        period=8,
    )
    return export_policy(Policy(spec, network, seed=0), sample=False)


def tanh_policy() -> bytes:
    layers = [nn.Linear(21, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 2)]
    return from_torch(nn.Sequential(*layers), 21)


def camera(channels: int, side: int, convs: list[tuple[int, int, int]], hidden: int) -> bytes:
    network, shape = nn.Sequential(), (channels, side, side)
    for filters, window, stride in convs:
        network.extend([nn.Conv2d(channels, filters, window, stride), nn.ReLU()])
        channels, side = filters, (side - window) // stride + 1
    head = [nn.Flatten(), nn.Linear(channels * side**2, hidden), nn.ReLU(), nn.Linear(hidden, 4)]
    return from_torch(network.extend(head), *shape)


def time_in_godot(models: dict[str, bytes]) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        shutil.copytree(RUNTIME, project / "inference")
        shutil.copy(RUNNER, project)
        (project / "project.godot").write_text("config_version=5\n")
        (project / ".godot").mkdir()
        (project / ".godot/global_script_class_cache.cfg").write_text(CLASS_CACHE)
        paths = [project / f"{index}.onnx" for index in range(len(models))]
        for path, content in zip(paths, models.values(), strict=True):
            path.write_bytes(content)
        command = [find_godot(), "--headless", "--path", project, "-s", RUNNER.name, "--", *paths]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    lines = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if len(lines) != len(models) or "ERROR" in done.stderr:
        sys.exit(f"Godot did not finish:\n{done.stderr[-2000:]}")
    return {key: Timing(**json.loads(line)) for key, line in zip(models, lines, strict=True)}


def time_in_onnxruntime(model: bytes) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    row = {port.name: np.ones([1, *port.shape[1:]], np.float32) for port in session.get_inputs()}
    return min(timeit.repeat(lambda: session.run(None, row), number=250, repeat=200)) / 250


def count_weights(model: bytes) -> int:
    constants = onnx.load_from_string(model).graph.initializer
    return sum(int(np.prod(tensor.dims)) for tensor in constants)


def compare_small_policies(report: Report) -> None:
    models = {
        "torch, tanh": tanh_policy(),
        "gdgym, tanh": from_gdgym(21, NetworkSettings(hidden=(64, 64), activation="tanh")),
        "gdgym, relu": from_gdgym(21, NetworkSettings(hidden=(64, 64), activation="relu")),
    }
    for name, timing in time_in_godot(models).items():
        # The two are not timed at the same moment, and their best rounds vary the least.
        own, peer = timing.best_run, time_in_onnxruntime(models[name])
        report.figure(f"21-64-64-2 ({name})", f"{own * 1e6:.1f} us, against {peer * 1e6:.1f}")
        report.at_most("  over one onnxruntime call", own / peer, 1)
        report.at_most("  over one onnxruntime call", own / peer, 0.5, required=False)


def measure_layers(report: Report) -> None:
    models, products = {}, {}
    for inputs, outputs in DENSE_LAYERS:
        name = f"Dense {inputs} to {outputs}"
        # A small layer is repeated, so that the time is the layer's and not the call's.
        count = 4 if inputs == outputs else 1
        layers = [part for _ in range(count) for part in (nn.Linear(inputs, outputs), nn.ReLU())]
        models[name] = from_torch(nn.Sequential(*layers), inputs)
        products[name] = count * inputs * outputs
    for channels, filters, window, stride, padding, side in CONV_LAYERS:
        name = f"Conv {channels}x{side}x{side} to {filters}, {window}x{window}, stride {stride}"
        layer = nn.Conv2d(channels, filters, window, stride, padding)
        models[name] = from_torch(nn.Sequential(layer, nn.ReLU()), channels, side, side)
        products[name] = layer.weight.numel() * ((side + 2 * padding - window) // stride + 1) ** 2
    print("\nBillions of multiply-adds a second, with Relu")
    for name, timing in time_in_godot(models).items():
        report.at_least(name, products[name] / timing.run / 1e9, 0.8 if "Dense" in name else 0.4)


def measure_sizes(report: Report) -> None:
    models = {
        "Dense 21-64-64-2": from_gdgym(21, NetworkSettings(hidden=(64, 64))),
        "Dense 64-128-128-2": from_gdgym(64, NetworkSettings(hidden=(128, 128))),
        "Dense 136-256-256-2": from_gdgym(136, NetworkSettings(hidden=(256, 256))),
        "Dense 256-512-512-512-2": from_gdgym(256, NetworkSettings(hidden=(512,) * 3)),
        "Dense 1024-1024x5-2": from_gdgym(1024, NetworkSettings(hidden=(1024,) * 5)),
        "GRU of 64, dense 64-64": from_gdgym(21, NetworkSettings(hidden=(64, 64), memory=64)),
        "Camera 3x36x36, 2 convolutions": camera(3, 36, [(16, 8, 4), (32, 4, 2)], 128),
        "NatureCNN 4x84x84": camera(4, 84, [(32, 8, 4), (64, 4, 2), (64, 3, 1)], 512),
        "Board 16x10x10, 8 convolutions, LSTM": from_torch(Board(), 16, 10, 10),
    }
    timings = time_in_godot(models)
    print(f"\n{'Model':<40}{'Weights':>12}{'Run (ms)':>12}{'Load (ms)':>12}")
    for name, timing in timings.items():
        weights = count_weights(models[name])
        print(f"{name:<40}{weights:>12,}{timing.run * 1e3:>12.3f}{timing.load * 1e3:>12.0f}")
    print()
    report.at_most("Load 100,000 weights (ms)", timings["Dense 136-256-256-2"].load * 1e3, 100)
    small = timings["Camera 3x36x36, 2 convolutions"]
    report.at_most("Load the small camera network (ms)", small.load * 1e3, 100)
    report.at_most("Load 5 million, dense (s)", timings["Dense 1024-1024x5-2"].load, 3)
    board = timings["Board 16x10x10, 8 convolutions, LSTM"]
    report.at_most("Load 5 million, convolutions and LSTM (s)", board.load, 3)


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    report = Report()
    compare_small_policies(report)
    measure_layers(report)
    measure_sizes(report)
    report.finish()


if __name__ == "__main__":
    main()
