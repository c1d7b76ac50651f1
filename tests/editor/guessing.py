"""A game that is learned in seconds, laid out as most are: main scene, arena, character."""

from scenes import ARENAS, Project, gdscript

SETTINGS = """
[application]
config/name="Guessing"
run/main_scene="res://main.tscn"
[audio]
driver/driver="Dummy"
[display]
window/size/viewport_width=160
window/size/viewport_height=120
[rendering]
renderer/rendering_method="gl_compatibility"
"""

GUESSER = """
    extends RLAgent

    static var right := 0
    static var asked := 0

    var _number := 0.0

    func _declare_actions(actions):
        actions.discrete(&"sign", 2)

    func _observe():
        _number = randf_range(-1, 1)
        return [_number]

    func _act(action):
        if is_running():
            asked += 1
            if (action.values[0] > 0) == (_number > 0):
                right += 1
                add_reward(1)
                count(&"right")
"""

# It leaves its score in a file, and stops in the debugger when it finds another.
MAIN = """
    extends Node

    const Guesser := preload("guesser.gd")

    var _scored := false

    func _physics_process(_delta):
        if not _scored and Guesser.asked >= 60 and $Arenas.get_child_count() == 1:
            _scored = true
            var file := FileAccess.open("res://draft", FileAccess.WRITE)
            file.store_string(str(float(Guesser.right) / Guesser.asked))
            file.close()
            DirAccess.rename_absolute("res://draft", "res://score")
        if Engine.get_physics_frames() % 32 == 0 and FileAccess.file_exists("res://pause"):
            DirAccess.remove_absolute("res://pause")
            breakpoint
"""

SCENES = {
    "character": """
        [ext_resource type="Script" path="res://guesser.gd" id="1"]
        [node name="Character" type="Node2D"]
        [node name="Agent" type="Node" parent="."]
        script = ExtResource("1")
        decision_period = 1
        max_episode_ticks = 10
    """,
    "arena": """
        [ext_resource type="PackedScene" path="res://character.tscn" id="1"]
        [node name="Arena" type="Node2D"]
        [node name="Character" parent="." instance=ExtResource("1")]
    """,
    "main": f"""
        [ext_resource type="Script" path="res://main.gd" id="1"]
        [ext_resource type="Script" path="{ARENAS}" id="2"]
        [ext_resource type="PackedScene" path="res://arena.tscn" id="3"]
        [node name="Main" type="Node2D"]
        script = ExtResource("1")
        [node name="Arenas" type="Node" parent="."]
        script = ExtResource("2")
        arena = ExtResource("3")
    """,
}


def write_scene(folder, name, body):
    (folder / f"{name}.tscn").write_text("[gd_scene format=3]\n" + gdscript(body))


def write_game(folder):
    Project(folder, SETTINGS)
    (folder / "guesser.gd").write_text(gdscript(GUESSER))
    (folder / "main.gd").write_text(gdscript(MAIN))
    for name, body in SCENES.items():
        write_scene(folder, name, body)
