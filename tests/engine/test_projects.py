"""Installing the addon, and finding and importing a game."""

import pytest

from gdgym.engine.addon import install_addon
from scenes import Project

OURS = '"res://addons/gdgym/plugin.cfg"'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a=1\n", f"a=1\n\n[editor_plugins]\n\nenabled=PackedStringArray({OURS})\n"),
        (
            '[editor_plugins]\nenabled=PackedStringArray("x")\n[é]\n',
            f'[editor_plugins]\nenabled=PackedStringArray({OURS}, "x")\n[é]\n',
        ),
        (
            "[editor_plugins]\nenabled=PackedStringArray()\n",
            f"[editor_plugins]\nenabled=PackedStringArray({OURS})\n",
        ),
    ],
)
def test_init_enables_the_plugin_and_changes_nothing_else(tmp_path, cli, before, after, newline):
    settings = tmp_path / "project.godot"
    settings.write_bytes(before.replace("\n", newline).encode("utf-8-sig"))
    assert cli("init", tmp_path, "--json").json["written"] > 10
    assert cli("init", tmp_path, "--json").json["written"] == 0
    assert settings.read_bytes() == after.replace("\n", newline).encode("utf-8-sig")


def test_init_sets_an_edited_file_aside(tmp_path):
    script = Project(tmp_path).folder / "addons/gdgym/agent/rl_agent.gd"
    original = script.read_bytes()
    script.write_text("# mine")
    (kept,) = install_addon(tmp_path).kept
    assert (kept.read_text(), script.read_bytes()) == ("# mine", original)


def test_a_project_is_imported_only_when_it_needs_it(tmp_path, cli):
    game = Project(tmp_path / "game")
    assert "Importing" in cli("check", game.agents()).err
    assert "Importing" not in cli("check", game.agents()).err
    game.script("class_name Late\nconst SIZE = 3")
    spec = cli("check", game.agents("func _observe():\n    return range(Late.SIZE)"), "--json").json
    assert spec["behaviors"][0]["observations"][0]["shape"] == [3]


def test_a_project_folder_runs_its_main_scene(tmp_path, cli):
    game = Project(tmp_path / "game", '[application]\nrun/main_scene="res://file_1.tscn"\n')
    game.agents(count=3)
    assert cli("check", game.folder, "--json").json["agents"] == {"hero": 3}


def test_a_game_that_is_not_one(tmp_path, cli):
    assert 'Did you mean "ball_chase"?' in cli("train", "BallChase").error
    assert "has no project.godot" in cli("train", tmp_path).error
    (tmp_path / "notes.txt").write_text("text")
    assert "Is it an executable" in cli("train", tmp_path / "notes.txt").error
    (tmp_path / "project.godot").write_text("config_version=5")
    assert "has no main scene" in cli("train", tmp_path).error
    (tmp_path / "main.tscn").touch()
    assert "gdgym init" in cli("train", tmp_path / "main.tscn").error
