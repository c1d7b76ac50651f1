"""Each mistake gets one error that names its cause, from a real engine."""

import re
import shutil
import socket
from pathlib import Path

import pytest

from gdgym.engine import bundled
from scenes import ARENAS, Project

LATER = "var calls = 0\nfunc _observe():\n    calls += 1\n"
PEER = 'get_tree().get_meta(&"_gdgym_session")._supervisor.link._peer'

MISTAKES = {
    "nan observation": (
        LATER + "    return [0.0, NAN if calls > 3 else 1.0]",
        ['"Main/Hero0" has NaN at index 1 of observation "observe"'],
    ),
    "infinite observation": (
        "func _observe():\n    return PackedFloat32Array([-INF])",
        ['"Main/Hero0" has an infinite value at index 0'],
    ),
    "observation beyond float32": (
        "func _observe():\n    return [1e300]",
        ['"Main/Hero0" has an infinite value'],
    ),
    "nan reward": (
        "func _act(_action):\n    add_reward(NAN)",
        ['"Main/Hero0" was given a reward that is NaN'],
    ),
    "infinite reward": (
        "func _step_reward():\n    return INF",
        ['"Main/Hero0" was given a reward that is infinite'],
    ),
    "changed size": (
        LATER + "    return [1.0, 2.0] if calls < 3 else [1.0]",
        ['"Main/Hero0" changed the size of observation "observe" from 2 to 1'],
    ),
    "empty at first": ("func _observe():\n    return []", ['no numbers in observation "observe"']),
    "no observation": ("func _observe():\n    return null", ['"Main/Hero0" observes nothing']),
    "text as observation": ('func _observe():\n    return [1, "a"]', ["returns a String"]),
    "no actions": ("func _declare_actions(_actions):\n    pass", ['"Main/Hero0" has no actions']),
    "action declared twice": (
        'func _declare_actions(a):\n    a.continuous(&"x")\n    a.discrete(&"x", 2)',
        ['declares the action "x" twice'],
    ),
    "unknown action": (
        'func _act(action):\n    action.value(&"mvoe")',
        ['"mvoe"', "declares move (continuous, 1)"],
    ),
    "everything masked": (
        'func _declare_actions(a):\n    a.discrete(&"go", 1)\n'
        'func _mask_actions(mask):\n    mask.forbid(&"go", 0)',
        ['"Main/Hero0" forbids every choice of "go"'],
    ),
    "script error": (
        "func _act(_action):\n    var nothing = null\n    nothing.jump()",
        [".gd:4: ", "jump"],
    ),
    "parse error": ("func _act(_action):\n    var x = (1 +* 2)", [".gd:3: Parse Error"]),
    "game quits": (
        "func _act(_action):\n    get_tree().quit()",
        ["exited with code 0", "Does a script call quit()?"],
    ),
    "dead engine": (
        'func _act(_action):\n    printerr("last words")\n    OS.kill(OS.get_process_id())',
        ["last words"],
    ),
}

# The line of the agent's script that the error names: the call at fault, or else the hook.
LINES = {
    "nan observation": 3,
    "nan reward": 3,
    "infinite reward": 2,
    "changed size": 3,
    "no observation": 2,
    "text as observation": 2,
    "no actions": 2,
    "action declared twice": 2,
    "unknown action": 3,
    "everything masked": 4,
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_stops_training_with_its_cause(project, cli, mistake):
    script, phrases = MISTAKES[mistake]
    error = cli("train", project.agents(script), "--engines", 1, "--out", "o").error
    assert not Path("o").exists()
    for phrase in phrases:
        assert phrase in error
    if mistake in LINES:
        assert re.search(rf"\(res://file_\d+\.gd:{LINES[mistake]}\)", error), error


def test_arenas_inside_their_own_arena(project, cli):
    script = project.script(f"""
        extends "{ARENAS}"
        func _enter_tree():
            arena = load(owner.scene_file_path)
    """)
    scene = project.scene(("Main", "Node2D", {}), ("Arenas", "Node", {"script": script}))
    assert "is inside its own arena" in cli("check", scene).error


@pytest.mark.parametrize(
    "mistake", ["nan observation", "script error", "parse error", "dead engine"]
)
def test_a_mistake_stops_an_evaluation_in_the_engine(project, cli, mistake):
    script, phrases = MISTAKES[mistake]
    assert phrases[0] in cli("eval", project.agents(script), "--in-engine").error


@pytest.mark.parametrize("command", ["train", "eval"])
def test_a_scene_with_no_agents(project, cli, tmp_path, command):
    scene = project.scene(("Empty", "Node", {}))
    assert f"{scene.name} has no agents" in cli(command, scene).error
    assert not any(tmp_path.glob("runs/*/"))


def test_agents_of_one_behavior_must_be_alike(project, cli):
    scene = project.agents('func _observe():\n    return [1] if name == "Hero0" else [1, 2]', 2)
    error = cli("check", scene).error
    assert '"Main/Hero1" observes observe (2)' in error
    assert '"Main/Hero0" observes observe (1)' in error


def test_a_behavior_name_cannot_leave_the_run_folder(project, cli):
    assert (
        "cannot name the model's file" in cli("check", project.agents(behavior_name="../x")).error
    )


@pytest.mark.parametrize("command", ["check", "eval"])
def test_an_endless_loop_times_out(project, cli, command):
    scene = project.agents("func _act(_action):\n    while true:\n        pass")
    assert "endless loop" in cli(command, scene, "--timeout", 3).error


def test_an_oversized_frame(project, cli):
    scene = project.agents(f"func _act(_action):\n    {PEER}.put_u32(4000000000)")
    assert "4,000,000,000 bytes, and the limit is" in cli("check", scene).error


def test_a_cut_off_frame(project, cli):
    scene = project.agents(
        f"func _act(_action):\n    var peer = {PEER}\n"
        "    peer.put_u32(100)\n    peer.put_u32(3)\n    peer.disconnect_from_host()"
    )
    assert "cut off after 4 of 100 bytes" in cli("check", scene).error


def test_a_frame_that_claims_more_rows_than_it_has(project, cli):
    scene = project.agents(
        "func _act(_action):\n"
        f"    {PEER}.put_data(PackedInt32Array([16, 3, 0, 0, 99999999]).to_byte_array())"
    )
    assert "shorter than its counts say" in cli("check", scene).error


def test_a_wrong_protocol_version(tmp_path, cli):
    old = Project(tmp_path / "old")
    link = old.folder / "addons/gdgym/drivers/link.gd"
    link.write_text(link.read_text().replace("const PROTOCOL := ", "const PROTOCOL := 90 + "))
    error = cli("train", old.agents()).error
    assert "speaks protocol 9" in error and "gdgym init" in error


def test_a_busy_port(project, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli("train", project.agents(), "--port", port).error


def test_parameters_are_checked(project, cli):
    scene = project.agents('var speed = RLParams.get_float("speed", 1.0)')
    assert 'Did you mean "speed"?' in cli("check", scene, "--param", "sped=2").error
    assert 'is "fast", but must be a number' in cli("check", scene, "--param", "speed=fast").error


def test_check_warns_of_a_scene_that_cannot_be_learned(project, cli):
    warnings = cli("check", project.agents("func _observe():\n    return [1e9]"), "--json").json[
        "warnings"
    ]
    for phrase in ["never changed", "reached 1e+09", "no reward", "no episode ended"]:
        assert sum(phrase in warning for warning in warnings) == 1


def test_check_warns_of_misspelt_hooks_and_global_positions(project, cli):
    script = """
        func _action(_a):
            pass
        func _begin_episod():
            pass
        func _observe():
            return [get_index() * 1000 + randf() * 100]
    """
    warnings = " ".join(cli("check", project.agents(script, count=3), "--json").json["warnings"])
    for phrase in ["Did you mean _act()?", "Did you mean _begin_episode()?", "global position"]:
        assert phrase in warnings


def test_check_warns_of_a_stale_model_and_eval_of_a_missing_one(project, cli):
    shutil.copy(bundled.MODELS / "ball_chase/ball_chase.onnx", project.folder / "stale.onnx")
    assert "but its model" in cli("check", project.agents(model="res://stale.onnx")).out
    assert '"hero" has no model' in cli("eval", project.agents(), "--steps", 10).out


@pytest.mark.parametrize("example", bundled.example_names())
def test_check_finds_nothing_wrong_with_an_example(cli, example):
    assert cli("check", example, "--json").json["warnings"] == []
