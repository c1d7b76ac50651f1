"""Builds the game of docs/tutorial.md from that page's own tables and code, and ships it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from gdgym.engine.game import prepare_game
from scenes import Project
from shipping import export, launch, output_of

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"
TEXT = PAGE.read_text(encoding="utf-8")
# A script or a table of nodes belongs to the file that the text names just before it.
SCRIPTS = dict(re.findall(r"`(\w+\.gd)`[^`]*```gdscript\n(.*?)```", TEXT, re.DOTALL))
TABLES = re.findall(r"`(\w+\.tscn)`[^`]*\| Node \| Type \|.*\n.*\n((?:\|.*\n)+)", TEXT)
ICON = '<svg xmlns="http://www.w3.org/2000/svg" width="128" height="128"><circle r="64"/></svg>'
STEPS = 200_000

# Godot makes the scenes, so a class or a property that it does not have is an error.
BUILDER = """
    extends SceneTree

    func _init():
        var scenes = JSON.parse_string(OS.get_cmdline_user_args()[0])
        for file in scenes:
            var nodes = {}
            for row in scenes[file]:
                var node = create(row.type)
                node.name = row.name
                nodes[row.name] = node
                if row.parent:
                    nodes[row.parent].add_child(node)
                    node.owner = nodes.values()[0]
                if row.script:
                    var script = load(row.script)
                    assert(script.get_base_script() == node.get_script())
                    node.set_script(script)
                for label in row.settings:
                    fill(node, label.to_snake_case(), row.settings[label], nodes)
            var scene = PackedScene.new()
            scene.pack(nodes.values()[0])
            ResourceSaver.save(scene, "res://" + file)
            nodes.values()[0].free()
        quit()

    func create(type):
        for entry in ProjectSettings.get_global_class_list():
            if entry["class"] == type:
                return load(entry.path).new()
        return ClassDB.instantiate(type)

    func fill(node, property, text, nodes):
        assert(property in node, property)
        if text.is_valid_float():
            node[property] = Vector2.ONE * float(text) if node[property] is Vector2 else float(text)
        else:
            node[property] = nodes[text] if text in nodes else load(text)
"""


def scenes(**more_settings):
    """The rows of each scene's tables. A node gets the script that is named after it."""
    found = {}
    for file, table in TABLES:
        for row in table.splitlines():
            name, kind, parent, cell = (cell.strip() for cell in row.split("|")[1:-1])
            script = f"{name.lower()}.gd" if f"{name.lower()}.gd" in SCRIPTS else ""
            settings = dict(re.findall(r"\*\*(.+?)\*\* `(.+?)`", cell))
            settings |= more_settings.get(name, {})
            node = {"name": name, "type": kind, "parent": parent, "script": script}
            found.setdefault(file, []).append(node | {"settings": settings})
    return found


def save_scenes(godot, project, **more_settings):
    prepare_game(str(project.folder), godot)  # Imports what is new.
    builder = project.script(BUILDER)
    rows = json.dumps(scenes(**more_settings))
    assert output_of(godot, "--path", project.folder, "-s", builder, after=[rows]) == ([], [])
    builder.unlink()


def catches(godot, project, game):
    with launch(export(godot, project.folder, game), steps=3000, seed=77) as running:
        printed = running.communicate(timeout=120)[0]
    assert "ERROR" not in printed
    return json.loads(printed.rpartition("@gdgym ")[2].splitlines()[0])["tally"]["stats"]["catches"]


@pytest.fixture
def game(godot, tmp_path):
    project = Project(tmp_path / "game", '[application]\nrun/main_scene="res://main.tscn"\n')
    for name, text in (SCRIPTS | {"icon.svg": ICON}).items():
        (project.folder / name).write_text(text, encoding="utf-8")
    save_scenes(godot, project)
    return project


def test_the_agent_takes_at_most_20_lines_with_blank_ones_counted():
    assert SCRIPTS["brain.gd"].startswith("extends RLAgent")
    assert len(SCRIPTS["brain.gd"].splitlines()) <= 20
    assert not re.search(r"\bRL[A-Z]", SCRIPTS["yard.gd"])


def test_the_game_passes_the_check_and_its_export_hunts_once_trained(game, godot, cli, tmp_path):
    assert cli("check", game.folder, "--json").json["warnings"] == []
    untrained = catches(godot, game, tmp_path / "untrained.x86_64")
    run = cli("train", game.folder, "--steps", STEPS, "--engines", 2, "--json").json
    shutil.copy(Path(run["folder"], "brain.onnx"), game.folder)
    save_scenes(godot, game, Brain={"Model": "brain.onnx"})
    trained = catches(godot, game, tmp_path / "trained.x86_64")
    assert trained >= max(150, 10 * untrained)
