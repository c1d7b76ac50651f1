"""The Play button, with a server that it knows only from the editor's settings."""

import socket
import sys

import pytest
from driving import Editor

from scenes import Project
from trainers import Trainer
from waits import wait_until

TOKEN = "0123456789 secret"
SPEED = """
    func _ready():
        FileAccess.open("res://played.txt", FileAccess.WRITE)
    func _step_reward():
        return RLParams.get_float("pay", 0.0)
    func _observe():
        return [RLParams.get_float("pay", 0.0)]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="listens on a second loopback address")
def test_play_trains_with_the_right_token_and_else_just_plays(godot, display, cli, tmp_path):
    game = Project(tmp_path / "game", '[rendering]\nrenderer/rendering_method="gl_compatibility"')
    scene = game.agents(SPEED, 16, max_episode_ticks=8)
    played = game.folder / "played.txt"
    with socket.create_server(("127.0.0.2", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {"gdgym/server/address": f"127.0.0.2:{port}", "gdgym/server/token": "wrong"}
    options = ["--host", "127.0.0.2", "--port", port, "--steps", 4000, "--param", "pay=3"]

    def play_briefly():
        editor.click_editor_button("PlayScene")
        wait_until(played.exists, 120)
        editor.run("EditorInterface.stop_playing_scene()")
        played.unlink()

    with Editor(godot, game.folder, tmp_path / "home", scene.name, settings) as editor:
        play_briefly()
        assert not [line for line in editor.complaints if "gdgym" in line]
        with Trainer(*options, variables={"GDGYM_TOKEN": TOKEN}) as server:
            wait_until(lambda: "Waiting for a game" in server.log)
            play_briefly()
            assert "refused the token" in editor.log
            editor.run(
                f'EditorInterface.get_editor_settings().set("gdgym/server/token", "{TOKEN}")'
            )
            editor.click_editor_button("PlayScene")
            server.wait_for_steps()
            assert TOKEN not in str([p.cmdline() for p in editor.started()])
            assert server.result()["behaviors"]["hero"]["mean_return"] == 3
            assert not editor.get('OS.has_environment("GDGYM_LAUNCH")')
            written = [path.read_bytes() for path in server.folder.rglob("*") if path.is_file()]
            assert TOKEN not in server.log + editor.log + str(written)
