"""A small game that speaks godot-rl's protocol. `their_game/` has its scripts."""

import shutil
from pathlib import Path

SOURCE = Path(__file__).with_name("their_game")
SYNC = "addons/godot_rl_agents/sync.gd"
SCENE = f"""[gd_scene format=3 uid="uid://bgdgymtest"]
[ext_resource type="Script" path="res://{SYNC}" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"""


def write_game(folder, main_scene="res://main.tscn"):
    (folder / SYNC).parent.mkdir(parents=True)
    shutil.copy(SOURCE / "server_link.gd", folder / SYNC)
    shutil.copy(SOURCE / "guesser.gd", folder)
    (folder / "main.tscn").write_text(SCENE)
    settings = f'config_version=5\n[application]\nrun/main_scene="{main_scene}"\n'
    (folder / "project.godot").write_text(settings)
    return folder


def shared_game(tmp_path_factory):
    """One for all the tests, as an import takes seconds."""
    folder = tmp_path_factory.getbasetemp() / "Leur jeu préféré"
    return folder if folder.exists() else write_game(folder)
