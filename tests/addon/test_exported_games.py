"""Policies in release exports, where there is no Python and no assertion."""

import json
import shutil
import time
from pathlib import Path

import onnx
import psutil
import pytest

from gdgym.engine import bundled
from scenes import Project
from shipping import export, launch, output_of

MODEL = bundled.PROJECT / "examples/ball_chase/ball_chase.onnx"


@pytest.fixture(scope="module")
def ball_chase(godot, tmp_path_factory):
    """Exported straight from a fresh copy, which has never been imported."""
    folder = tmp_path_factory.mktemp("export")
    shutil.copytree(bundled.PROJECT, folder / "project", ignore=shutil.ignore_patterns(".godot"))
    return export(godot, folder / "project", folder / "Ball Chasé.x86_64")


def test_the_export_gets_its_trained_score_and_opens_no_socket(ball_chase):
    with launch(ball_chase, steps=30_000, seed=77) as game:
        looks = 0
        while game.poll() is None:
            assert psutil.Process(game.pid).net_connections("inet") == []
            looks += 1
            time.sleep(0.01)
        printed = game.stdout.read()
    tally = json.loads(printed.rpartition("@gdgym ")[2].splitlines()[0])["tally"]
    assert looks > 20 and "ERROR" not in printed
    assert tally["stats"]["fruit"] >= 95 * 30
    assert tally["stats"]["wall_hits"] <= 0.5 * 30


def test_a_release_export_takes_orders_only_if_it_opted_in(ball_chase, cli, godot, tmp_path):
    for command in (["train"], ["eval", "--in-engine", "--model", MODEL]):
        assert "gdgym/allow_training_in_release" in cli(*command, ball_chase).error
    settings = '[application]\nrun/main_scene="res://file_1.tscn"\n'
    game = Project(tmp_path / "game", f"{settings}[gdgym]\nallow_training_in_release=true\n")
    game.agents(count=16)
    exported = export(godot, game.folder, tmp_path / "game.x86_64")
    assert cli("train", exported, "--steps", 3000, "--json").json["steps"] >= 3000


def with_metadata(change):
    model = onnx.load(MODEL)
    card = json.loads(model.metadata_props[0].value)
    model.metadata_props[0].value = json.dumps(change(card) or card)
    return model.SerializeToString()


def with_graph(change):
    model = onnx.load(MODEL)
    change(model.graph)
    return model.SerializeToString()


def poison(graph):
    for tensor in graph.initializer:
        tensor.raw_data = b"\xff" * len(tensor.raw_data) if tensor.dims == [2] else tensor.raw_data


def store_outside(graph):
    onnx.external_data_helper.set_external_data(graph.initializer[0], "weights.data")
    graph.initializer[0].ClearField("raw_data")


BAD_FILES = {
    "empty": (b"", "cannot load"),
    "truncated": (MODEL.read_bytes()[:5000], "cannot load"),
    "pointer": (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS"),
    "external": (with_graph(store_outside), "external"),
    "oversized": (None, "limit"),
    "operator": (with_graph(lambda g: setattr(g.node[1], "op_type", "Einsum")), "Einsum"),
    "newer": (with_metadata(lambda card: card.update(format=2)), "newer gdgym"),
    "mangled": (with_metadata(lambda card: card["behavior"].update(actions=[7])), "damaged"),
    "renamed": (
        with_metadata(lambda card: card["behavior"]["actions"][0].update(name="steer")),
        'does move (continuous, 2), but its model "res://renamed.onnx" observes to_fruit (6), '
        "rays (32) and does steer (continuous, 2)",
    ),
    "rewired": (
        with_graph(lambda graph: graph.output.pop(0) and graph.input.reverse()),
        "describe",
    ),
    "nan": (with_graph(poison), "impossible action"),
}

# Plays each file in turn, with a crowd that is otherwise Ball Chase's agent.
BAD_FILE_GAME = """
    extends Node2D
    class Sensor extends RLSensor2D:
        var size = 0
        func read():
            var values = PackedFloat32Array()
            values.resize(size)
            return values
    class Hero extends RLAgent:
        var by_heuristic = 0
        var acts = 0
        func _declare_actions(actions):
            actions.continuous(&"move", 2)
        func _heuristic(action):
            action.set_vector2(&"move", Vector2(0.125, 0.25))
        func _act(action):
            acts += 1
            by_heuristic += int(action.vector2(&"move") == Vector2(0.125, 0.25))
    func _ready():
        for file in FILES:
            var model = load("res://%s.onnx" % file) if file != "good" else RLModel.load_file("res://good.onnx")
            var crowd = [Hero.new(), Hero.new(), Hero.new()]
            for hero in crowd:
                hero.model = model
                for entry in [["ToFruit", 6], ["Rays", 32]]:
                    var sensor = Sensor.new()
                    sensor.name = entry[0]
                    sensor.size = entry[1]
                    hero.add_child(sensor)
                add_child(hero)
            await get_tree().create_timer(1.0).timeout
            printerr("SAID ", JSON.stringify([file, crowd[2].acts, crowd[2].by_heuristic]))
            for hero in crowd:
                hero.free()
        get_tree().quit()
"""


def test_a_bad_file_gets_one_error_and_the_agent_follows_its_heuristic(godot, tmp_path):
    game = Project(tmp_path / "game", '[application]\nrun/main_scene="res://file_1.tscn"\n')
    game.built(BAD_FILE_GAME.replace("FILES", json.dumps([*BAD_FILES, "good"])))
    shutil.copy(MODEL, game.folder / "good.onnx")
    for name, (content, _) in BAD_FILES.items():
        with Path(game.folder, f"{name}.onnx").open("wb") as file:
            file.truncate(1 << 29) if content is None else file.write(content)

    said, errors = output_of(export(godot, game.folder, tmp_path / "game.x86_64"))
    assert len(errors) == len(BAD_FILES), errors
    for (name, (_, cause)), error in zip(BAD_FILES.items(), errors, strict=True):
        assert f"res://{name}.onnx" in error and cause in error
    assert [name for name, _, _ in said] == [*BAD_FILES, "good"]
    for name, acts, by_heuristic in said:
        assert acts >= 6
        assert by_heuristic == (0 if name == "good" else acts)
