"""Installing the addon, and finding and importing a game."""

import configparser
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import patch

import pytest

import gdgym
from gdgym.engine import addon, bundled
from gdgym.engine.addon import MANIFEST, install_addon
from gdgym.engine.package import addon_files
from scenes import Project

OURS = '"res://addons/gdgym/plugin.cfg"'
SCRIPT = "agent/rl_agent.gd"


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(addon, "waiting_file", lambda: tmp_path / "user/waiting.json")
    return tmp_path / "user"


@pytest.fixture
def installed(tmp_path):
    """The addon's folder in a project at `tmp_path`."""
    return Project(tmp_path).folder / bundled.ADDON


@pytest.fixture
def older_release():
    """Inside it, the addon has other content and one more script."""
    files = addon_files() | {SCRIPT: b"# old", "gone.gd": b"# gone", "gone.gd.uid": b"uid://a"}
    return patch.object(addon, "addon_files", lambda: files)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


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
        (
            f"[editor_plugins]\n;enabled=PackedStringArray({OURS})\n[b]\nenabled=[]\n",
            f"[editor_plugins]\n\nenabled=PackedStringArray({OURS})\n"
            f";enabled=PackedStringArray({OURS})\n[b]\nenabled=[]\n",
        ),
        ('[editor_plugins]\n enabled = ["x"]', f'[editor_plugins]\n enabled = [{OURS}, "x"]'),
    ],
)
def test_init_enables_the_plugin_and_changes_nothing_else(tmp_path, cli, before, after, newline):
    settings = tmp_path / "project.godot"
    settings.write_bytes(before.replace("\n", newline).encode("utf-8-sig"))
    assert cli("init", tmp_path, "--json").json["written"] > 10
    assert cli("init", tmp_path, "--json").json["written"] == 0
    assert settings.read_bytes() == after.replace("\n", newline).encode("utf-8-sig")


def test_init_notes_its_python_for_the_editor(tmp_path, cli, user_folder, installed):
    assert not user_folder.exists()
    assert "Up to date" in cli("init", tmp_path).out
    assert (user_folder / "python.txt").read_text("utf-8") == sys.executable


@pytest.mark.parametrize("manifest", [None, b"", b'{"a', b"[]", b"\xff", b'{"../../mine.gd": 1}'])
def test_init_sets_an_edited_file_aside_whatever_the_manifest(tmp_path, installed, manifest):
    if manifest is not None:
        (installed / MANIFEST).write_bytes(manifest)
    original = (installed / SCRIPT).read_bytes()
    mine = [tmp_path / "mine.gd", installed / "mine.gd"]
    for path in [installed / SCRIPT, *mine]:
        path.write_text("# mine")
    (kept,) = install_addon(tmp_path).kept
    assert (installed / SCRIPT).read_bytes() == original
    assert all(path.read_text() == "# mine" for path in [kept, *mine])
    assert SCRIPT in json.loads((installed / MANIFEST).read_bytes())


def test_what_godot_and_git_rewrite_is_no_edit(tmp_path, installed):
    script, imported = installed / SCRIPT, installed / "crowd/guided.onnx.import"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    imported.write_text(imported.read_text().replace("[remap]", "[remap]\nvalid=false"))
    (installed / f"{SCRIPT}.uid").write_text("uid://another")
    before = contents(installed)
    assert install_addon(tmp_path).written == 0
    assert contents(installed) == before
    imported.write_text(imported.read_text() + "mine=true\n")
    assert len(install_addon(tmp_path).kept) == 1


def test_an_older_zip_is_updated_without_a_trace(tmp_path, cli, older_release):
    with older_release:
        shutil.unpack_archive(cli("init", "--zip", "old.zip", "--json").json["zip"], "old")
    game = tmp_path / "old"
    assert {path.name for path in game.iterdir()} == {"addons", ".godot"}
    (game / "project.godot").write_text("config_version=5\n")
    assert install_addon(game).kept == []
    assert contents(game) == contents(Project(tmp_path / "fresh").folder)


def test_an_interrupted_update_cuts_no_file_short_and_can_be_finished(tmp_path, older_release):
    with older_release:
        game = Project(tmp_path / "game").folder
    before, write = contents(game), Path.write_bytes

    def half(path, content):
        write(path, content[: len(content) // 2])
        raise KeyboardInterrupt

    with patch.object(Path, "write_bytes", half), pytest.raises(KeyboardInterrupt):
        install_addon(game)
    assert contents(game) == before
    assert install_addon(game).kept == []
    assert contents(game) == contents(Project(tmp_path / "fresh").folder)


def test_init_refuses_what_it_would_damage(tmp_path, cli):
    (tmp_path / "project.godot").write_text("config_version=5", "utf-16")
    assert "not UTF-8" in cli("init").error
    assert "not a name for a zip" in cli("init", "--zip", "project.godot").error
    assert [path.name for path in tmp_path.iterdir()] == ["project.godot"]
    (tmp_path / "project.godot").write_text("config_version=5")
    (tmp_path / "project.godot").chmod(0o444)
    assert "project.godot is read-only" in cli("init").error


def test_the_addon_has_the_version_of_the_server():
    plugin = configparser.ConfigParser()
    plugin.read_string(addon_files()["plugin.cfg"].decode())
    assert plugin["plugin"]["version"] == f'"{gdgym.__version__}"'


def test_a_checkout_and_an_installed_gdgym_make_the_same_zip(tmp_path, cli):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=bundled.PROJECT.parent, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    command = [sys.executable, "-m", "gdgym", "init", "--zip", tmp_path / "installed.zip"]
    subprocess.run(command, cwd=tmp_path / "site", check=True)
    cli("init", "--zip", "checkout.zip")
    assert (tmp_path / "installed.zip").read_bytes() == (tmp_path / "checkout.zip").read_bytes()


def test_the_wheel_stays_out_of_an_exported_game(tmp_path, godot):
    game = Project(tmp_path / "game").folder
    (game / "export_presets.cfg").write_text(
        '[preset.0]\nname="all"\nplatform="Linux"\nexport_filter="all_resources"\n'
        'include_filter="*"\nexclude_filter=""\n[preset.0.options]\n'
    )
    export = [godot, "--headless", "--path", game, "--export-pack", "all", tmp_path / "game.zip"]
    subprocess.run(export, check=True, capture_output=True)
    with zipfile.ZipFile(tmp_path / "game.zip") as exported:
        assert "addons/gdgym/LICENSE" in exported.namelist()
        assert not [name for name in exported.namelist() if "gdgym/server" in name]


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
