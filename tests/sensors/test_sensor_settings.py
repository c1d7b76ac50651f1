"""The property sensor, what sensors add to a spec, and wrong settings."""

import pytest

CASES = """
    class Hero extends Node:
        var health = 7
        var alive = true
        var velocity = Vector3(1, 2, 3)
        var tint = Color(0.25, 0.5, 0.75)
        var bag = [4, Vector2(5, 6), PackedFloat32Array([8])]
        var title = "Sir"
    func hero():
        var node = Hero.new()
        node.name = "Hero"
        stage.add_child(node)
        return node
    func case_properties():
        var names = ["health", "alive", "velocity:y", "velocity", "tint", "bag"]
        var gauge = sensor("property", stage, {"target": hero(), "properties": names})
        say("properties", gauge.read())
        await ticks(1)
        gauge.target.free()
        say("freed", gauge.read())
    func case_wrong():
        var target = hero()
        var wrong = {
            "Missing": ["property", {"target": target, "properties": ["health", "helth"]}],
            "Part": ["property", {"target": target, "properties": ["velocity:q"]}],
            "Text": ["property", {"target": target, "properties": ["title"]}],
            "Aimless": ["property", {"properties": ["health"]}],
            "Blind": ["ray", {"collision_mask": 0}],
            "Still": ["velocity", {"unit_speed": 0}],
            "Lonely": ["nearest", {}],
            "Blank": ["grid", {}],
            "Tiny": ["grid", {"kinds": [&"a"], "cell_size": 0}],
        }
        var agent = Watcher.new()
        agent.decision_period = 1
        add("Node").add_child(agent)
        for key in wrong:
            var node = sensor(wrong[key][0], agent, wrong[key][1].merged({"name": key}))
            say(key, node._get_configuration_warnings())
        await ticks(10)
    func case_cameras():
        for grayscale in [false, true]:
            var camera = sensor("camera", stage, {"size": Vector2i(4, 2), "grayscale": grayscale})
            say("camera %s" % grayscale, camera.read())
"""
MISTAKES = {
    "Missing": 'reads "helth", but "Hero" has no such property',
    "Part": 'reads "velocity:q", but',
    "Text": "holds a String",
    "Aimless": "has no target",
    "Blind": "Collision Mask",
    "Still": "Unit Speed of 0",
    "Lonely": "has no group",
    "Blank": "Kinds",
    "Tiny": "Cell Size of 0",
}


@pytest.fixture(scope="module", params=["2D", "GodotPhysics3D"])
def said(lab, request):
    return lab.run(request.param, CASES, errors=True)


def test_properties_are_flattened_in_order(said):
    said.check("properties", [7, 1, 2, 1, 2, 3, 0.25, 0.5, 0.75, 1, 4, 5, 6, 8])
    said.check("freed", [0] * 14)


def test_each_mistake_is_one_warning_and_one_error(said):
    for name, words in MISTAKES.items():
        (warning,) = said[name]
        (error,) = [line for line in said.errors if f'/{name}"' in line]
        assert words in warning and words in error
    assert len(said.errors) == len(MISTAKES) + 1  # The cameras ask for a display.


def test_cameras_with_no_display_ask_for_one_once_and_read_black(said):
    assert sum("A camera sensor needs a display" in line for line in said.errors) == 1
    said.check("camera false", [0] * 24)
    said.check("camera true", [0] * 8)


SHAPED = """
    extends Node2D
    class Idle extends RLAgent:
        func _declare_actions(actions):
            actions.continuous(&"move")
    class Board extends RLSensor:
        func read():
            return PackedFloat32Array([1, 2, 3, 4, 5, 6])
        func get_shape():
            return PackedInt32Array([1, 2, %d])
    func _ready():
        var agent = Idle.new()
        agent.stacked_observations = 2
        var grid = RLGridSensor3D.new()
        grid.kinds.assign([&"a", &"b", &"c"])
        for sensor in [Board.new(), grid, RLVelocitySensor2D.new()]:
            agent.add_child(sensor, true)
        add_child(agent)
"""


def test_the_spec_has_each_shape_and_stacking_multiplies_the_first_dimension(project, start):
    (block,) = start(project.built(SHAPED % 3)).frame()
    assert [entry.shape for entry in block.spec.observations] == [(2, 2, 3), (6, 9, 9), (4,)]
    assert block.observations[0].ravel().tolist() == [1, 2, 3, 4, 5, 6] * 2


def test_a_shape_that_does_not_fit_the_reading_is_reported(project, cli):
    error = cli("check", project.built(SHAPED % 4)).error
    assert "reads 6 numbers, but get_shape() returns [1, 2, 4]" in error
