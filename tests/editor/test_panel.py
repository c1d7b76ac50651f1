"""The Training panel and the Play button, in the real editor. Each test is one sitting."""

import json
import shutil
import subprocess
import sys
import time

import pytest
from driving import Editor, quote, wait_until
from guessing import write_game, write_scene

from gdgym.engine.bundled import MODELS
from gdgym.engine.importing import import_if_needed

OTHER_MODEL = MODELS / "ball_chase/ball_chase.onnx"
AGENT = 'EditorInterface.get_edited_scene_root().get_node("Agent")'
MODEL = f'{AGENT}.model.resource_path if {AGENT}.model else ""'
PLUGIN = 'EditorInterface.set_plugin_enabled.call_deferred("gdgym", {})\nawait robot.settle()'


@pytest.fixture(scope="module")
def imported(tmp_path_factory, godot):
    folder = tmp_path_factory.mktemp("guessing")
    write_game(folder)
    import_if_needed(godot, folder)
    return folder


@pytest.fixture
def game(imported, tmp_path):
    return shutil.copytree(imported, tmp_path / "Mon jeu préféré")


@pytest.fixture
def launch(godot, game, tmp_path, display):
    return lambda scene="main.tscn": Editor(godot, game, tmp_path / "home", scene)


def read(game, run, file="progress"):
    path = game / "runs" / run / f"{file}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def start_training(editor, run="main"):
    editor.open_panel()
    editor.run('robot.part("Engines").value = 1')
    editor.click("Train")
    wait_until(lambda: read(editor.project, run).get("steps"), lambda: editor.text("Messages"))


def next_score(game):
    """The share of right guesses, in the next game that plays by itself."""
    wait_until((game / "score").exists)
    score = float((game / "score").read_text())
    (game / "score").unlink()
    return score


def play(editor):
    editor.click_editor_button("MainPlay")
    score = next_score(editor.project)
    editor.press("F8")
    editor.wait_for("not EditorInterface.is_playing_scene()")
    return score


def assert_saved_and_gone(editor):
    wait_until(lambda: not editor.started(), editor.started)
    assert read(editor.project, "main", "summary")["interrupted"]
    assert (editor.project / "runs/main/guesser.onnx").exists()


def test_a_scene_is_trained_watched_resumed_and_used(launch, game):
    shutil.copy(OTHER_MODEL, game / "guesser.onnx")
    with launch() as editor:
        assert play(editor) < 0.8  # With no server, Play runs the game.
        start_training(editor)
        points = wait_until(lambda: editor.curves().get("guesser"))
        wait_until(lambda: editor.curves()["guesser"] > points)
        assert "steps/s" in editor.wait_text("Status", " left")
        assert "episodes" in editor.wait_text("Counters", "per 1,000 steps:  right")
        assert (game / "runs/.gdignore").exists()

        wait_until(lambda: read(game, "main")["behaviors"]["guesser"]["mean_return"] > 9.6)
        editor.click("Watch")
        assert next_score(game) > 0.8
        editor.click("Watch")
        editor.wait_for('not robot.part("Watch").button_pressed')
        assert not read(game, "main")["finished"]

        editor.click("Stop")
        editor.wait_text("Status", "Stopped after")
        stopped_at = read(game, "main")["steps"]
        editor.click("Resume")
        wait_until(lambda: read(game, "main")["steps"] > stopped_at)
        editor.click("Stop")
        editor.wait_enabled("Resume")

        editor.click("Use this model")
        editor.wait_text("Messages", "Agent in character.tscn now uses res://guesser_2.onnx")
        assert (game / "guesser.onnx").read_bytes() == OTHER_MODEL.read_bytes()
        assert editor.get(MODEL) == "res://guesser_2.onnx"
        editor.press("Ctrl+Z")
        assert editor.get(MODEL) == ""
        editor.press("Ctrl+Shift+Z")
        assert editor.get(MODEL) == "res://guesser_2.onnx"
        assert play(editor) > 0.8

        # The character is the edited scene now, but the choice stays with the main one.
        editor.set_length(3000, "steps")
        editor.click("Train")
        editor.wait_text("Status", "Trained 3")
        editor.click("Resume")
        editor.wait_text("Status", "Trained 6")
        editor.run('await robot.click_run("main", 0)\nawait robot.click_run("main_2", 1)')
        assert list(editor.curves()) == ["main", "main_2"]

        editor.set_length(5, "minutes")
        editor.click("Resume")
        wait_until(lambda: not read(game, "main_2")["finished"])
        editor.close()
        wait_until(lambda: not editor.started(), editor.started)
        assert read(game, "main_2", "summary")["interrupted"]
        assert not editor.complaints


def test_the_play_button_trains_and_a_breakpoint_is_no_time_out(launch, game):
    with launch() as editor:
        editor.open_panel()
        command = [sys.executable, "-m", "gdgym", "train", "--timeout", "1", "--seconds", "300"]
        with subprocess.Popen(
            command, cwd=game, env=editor.environment, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                assert any(line.startswith("Waiting for a game") for line in server.stderr)
                editor.click_editor_button("MainPlay")
                wait_until(lambda: read(game, "editor").get("steps"))
                editor.open_panel()
                editor.wait_text("Status", " left")  # A run from a terminal shows too.

                (game / "pause").touch()
                editor.wait_for('robot.editor_button("DebugContinue") != null')
                time.sleep(2.5)  # The pause itself.
                paused_at = read(game, "editor")["steps"]
                editor.click_editor_button("DebugContinue")
                wait_until(lambda: read(game, "editor")["steps"] > paused_at + 5000)
            finally:
                server.terminate()
        assert server.returncode == 0
        assert (game / "runs/editor/guesser.onnx").exists()
        editor.wait_for("not EditorInterface.is_playing_scene()")

        editor.run('robot.part("Debugger").button_pressed = true')
        start_training(editor)
        assert editor.get("EditorInterface.get_playing_scene()") == "res://main.tscn"
        assert editor.get('robot.part("Stop").is_visible_in_tree()')
        editor.click("Stop")
        assert_saved_and_gone(editor)


def test_killing_the_editor_saves_the_run_even_while_it_plays_a_game(launch, game):
    with launch() as editor:
        start_training(editor)
        editor.click_editor_button("MainPlay")
        next_score(game)
        [played] = [child for child in editor.started() if "--editor-pid" in child.cmdline()]
        editor.process.kill()
        wait_until(lambda: read(game, "main", "summary"))
        played.kill()  # Godot leaves it running.
        assert_saved_and_gone(editor)


def test_errors_link_to_their_line_and_disabling_is_quiet(launch, game):
    with launch() as editor:
        editor.open_panel()
        editor.click("Check")
        editor.wait_text("Messages", "does sign (discrete, 2)")

        editor.run('robot.part("Params").text = "speed 2"')
        editor.click("Train")
        assert "usage" not in editor.wait_text("Messages", "speed 2 is not of the form")
        editor.run('robot.part("Params").text = ""')

        # Typed into the script editor, and left for Train to save.
        code = "EditorInterface.get_script_editor().get_current_editor().get_base_editor()"
        editor.run(f"""
            EditorInterface.edit_script(load("res://guesser.gd"))
            {code}.insert_line_at(12, '\\tassert(false, "[b]oops")')
            {code}.set_caret_line(0)
        """)
        editor.click("Train")
        assert "[b]oops" in editor.wait_text("Messages", "res://guesser.gd:13")
        assert not (game / "runs/main").exists()
        editor.run('await robot.click_link(robot.part("Messages"))')
        editor.wait_for(f"{code}.get_caret_line() == 12")
        editor.run(f"{code}.remove_line_at(12)")

        start_training(editor)
        editor.run(PLUGIN.format("false"))
        assert editor.get('robot.part("Train")') is None
        assert_saved_and_gone(editor)
        wait_until(lambda: not editor.process.children())  # Not even a zombie.
        editor.run(PLUGIN.format("true"))
        editor.open_panel()
        editor.wait_text("Status", "Stopped after")
        assert editor.get('robot.part("Engines").value') == 1
        editor.close()
        assert not editor.complaints


def test_each_behaviour_goes_to_its_own_agents(launch, game):
    """One character plays three parts, another scene is spawned, and one agent is built by code."""
    shutil.copy(game / "character.tscn", game / "minion.tscn")
    with (game / "minion.tscn").open("a") as minion:
        minion.write('behavior_name = "minion"\n')
    (game / "spawner.gd").write_text('extends Node\nconst MINION := preload("minion.tscn")\n')
    write_scene(
        game,
        "cast",
        """
        [ext_resource type="PackedScene" path="res://character.tscn" id="1"]
        [ext_resource type="Script" path="res://spawner.gd" id="2"]
        [node name="Cast" type="Node2D"]
        script = ExtResource("2")
        [node name="Plain" parent="." instance=ExtResource("1")]
        [node name="Boss" parent="." instance=ExtResource("1")]
        [node name="Agent" parent="Boss" index="0"]
        behavior_name = "boss"
        [node name="Player" parent="." instance=ExtResource("1")]
        [node name="Agent" parent="Player" index="0"]
        trainable = false
        [editable path="Boss"]
        [editable path="Player"]
        """,
    )
    # As gdgym 0.1.0 left a run, with no progress.json.
    run = game / "runs/old"
    run.mkdir(parents=True)
    (game / "runs/.gdignore").touch()
    behaviors = {name: {"mean_return": 1.5} for name in ("guesser", "boss", "minion", "built")}
    (run / "summary.json").write_text(json.dumps({"steps": 12000, "behaviors": behaviors}))
    for name in behaviors:
        shutil.copy(OTHER_MODEL, run / f"{name}.onnx")

    with launch("cast.tscn") as editor:
        editor.open_panel()
        editor.wait_text("Status", "Trained 12k steps")
        editor.click("Use this model")
        editor.wait_text("Messages", 'set agent.model = load("res://built.onnx")')
        editor.wait_text("Messages", "but its model")  # These files fit none of the agents.

        def saved_model(scene, path):
            return editor.run(f"""
                var afresh = ResourceLoader.CACHE_MODE_IGNORE
                var root = ResourceLoader.load({quote(scene)}, "", afresh).instantiate()
                var model = root.get_node({quote(path)}).model
                root.free()
                return model.resource_path if model else null
            """)

        assert saved_model("res://cast.tscn", "Plain/Agent") == "res://guesser.onnx"
        assert saved_model("res://cast.tscn", "Boss/Agent") == "res://boss.onnx"
        assert saved_model("res://cast.tscn", "Player/Agent") is None
        assert saved_model("res://minion.tscn", "Agent") == "res://minion.onnx"
        assert not editor.complaints
