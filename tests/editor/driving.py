"""Opens the real Godot editor on a project, and works it with the mouse and keyboard.

It needs a display. The editor's settings and caches go in a folder of their own.
"""

import json
import os
import re
import shutil
import socket
import struct
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil

PATIENCE = 120
WINDOW = ("--rendering-driver", "opengl3", "--audio-driver", "Dummy")
SETTINGS = {
    "run/window_placement/game_embed_mode": -1,  # Embedding needs a window manager.
    "text_editor/appearance/caret/caret_blink": False,
}
# A virtual screen cannot do these, whatever the plugin does.
HARMLESS = re.compile("V-Sync|XIM|xkb|fontconfig", re.IGNORECASE)
SNIPPET = """@tool
extends RefCounted
@warning_ignore_start("untyped_declaration", "unreachable_code")
func run(robot):
{}
"""


def wait_until(condition, explain=str):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited in vain. {explain()}"
        time.sleep(0.1)
    return value


def quote(value):
    """As GDScript."""
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


class Editor:
    def __init__(self, godot, project, home, scene=None, settings=None, size="1280x720"):
        """`settings` are the editor's own. `scene` is opened, and relative to `project`."""
        self.project = project
        self._home = home
        self._log = home / "editor.log"
        self.environment = os.environ | {
            "GDGYM_PYTHON": sys.executable,
            "MESA_SHADER_CACHE_DISABLE": "true",
            **{f"XDG_{kind}_HOME": str(home / kind) for kind in ("CONFIG", "DATA", "CACHE")},
        }
        self._write_settings(SETTINGS | (settings or {}))
        self._add_robot()
        command = [godot, "--editor", "--path", project, *WINDOW, "--resolution", size]
        with socket.create_server(("127.0.0.1", 0)) as server, self._log.open("wb") as log:
            self.process = psutil.Popen(
                [*command, "--position", "0,0", "--single-window", *([scene] if scene else [])],
                env=self.environment | {"ROBOT_PORT": str(server.getsockname()[1])},
                stdout=log,
                stderr=log,
            )
            server.settimeout(PATIENCE)
            try:
                self._socket = server.accept()[0]
            except TimeoutError:
                self.process.kill()
                raise
        self._socket.settimeout(PATIENCE)
        self._answers = self._socket.makefile(encoding="utf-8")
        self._scene = scene

    def __enter__(self):
        try:
            if self._scene:
                self.wait_for("EditorInterface.get_edited_scene_root() != null")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in [self.process, *self.started()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        self._answers.close()
        self._socket.close()

    def run(self, code):
        """Runs GDScript statements, in which `robot` is robot.gd. Gives what they return."""
        self._send(code)
        answer = self._answers.readline()
        assert answer, f"The editor ended.\n{self.log}"
        assert "(gdscript://" not in self.log, f"This failed:\n{code}\n{self.log}"
        return json.loads(answer)

    def get(self, expression):
        return self.run(f"return {expression}")

    def wait_for(self, expression):
        return wait_until(lambda: self.get(expression), lambda: f"{expression}\n{self._state()}")

    def open_panel(self):
        self.run("await robot.show_panel()")
        self.wait_enabled("Check")

    def wait_enabled(self, name):
        self.wait_for(f"not robot.part({quote(name)}).disabled")

    def click(self, name):
        """A button of the panel, once it is enabled."""
        self.run("await robot.show_panel()")
        self.wait_enabled(name)
        self.run(f"await robot.click(robot.part({quote(name)}))")

    def click_editor_button(self, icon):
        """For example "MainPlay", "Stop" or "DebugContinue"."""
        self.wait_for(f"robot.editor_button({quote(icon)}) != null")
        self.run(f"await robot.click(robot.editor_button({quote(icon)}))")

    def press(self, keys):
        self.run(f"await robot.press({quote(keys)})")

    def set_length(self, length, unit):
        index = ["minutes", "seconds", "steps"].index(unit)
        self.run(f'robot.part("Unit").select({index})\nrobot.part("Length").value = {length}')

    def text(self, name):
        """Of "Status", "Counters" or "Messages"."""
        getter = "get_parsed_text()" if name == "Messages" else "text"
        return self.get(f"robot.part({quote(name)}).{getter}")

    def wait_text(self, name, wanted):
        wait_until(lambda: wanted in self.text(name), lambda: f"{wanted}\n{self._state()}")
        return self.text(name)

    def curves(self):
        """How many points each curve on the chart has."""
        return self.run("""
            var sizes := {}
            for label: String in robot.part("Chart").curves:
                sizes[label] = robot.part("Chart").curves[label].size()
            return sizes
        """)

    def screenshot(self, path, control="EditorInterface.get_base_control()"):
        self.run(f"await robot.screenshot({quote(path)}, {control})")

    def close(self):
        """As the window's own button does."""
        self._send(
            "robot.get_parent().notification.call_deferred(Node.NOTIFICATION_WM_CLOSE_REQUEST)"
        )
        self.process.wait(PATIENCE)

    def started(self):
        """Every living process that descends from the editor, even after the editor's end."""
        mark = self.environment["XDG_CONFIG_HOME"]
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("XDG_CONFIG_HOME") == mark
            and process.pid != self.process.pid
        ]

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    @property
    def complaints(self):
        """The errors and warnings that the editor has logged."""
        found = re.findall(r"^.*(?:ERROR|WARNING).*$", self.log, re.MULTILINE)
        return [line for line in found if not HARMLESS.search(line)]

    def _send(self, code):
        body = textwrap.indent(textwrap.dedent(code).strip(), "    ").replace("    ", "\t")
        source = SNIPPET.format(body).encode()
        self._socket.sendall(struct.pack("<I", len(source)) + source)

    def _state(self):
        return "\n".join(map(str, [self.text("Status"), self.text("Messages"), self.log]))

    def _write_settings(self, settings):
        path = self._home / "CONFIG/godot/editor_settings-4.6.tres"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [f"{key} = {quote(value)}" for key, value in settings.items()]
        header = '[gd_resource type="EditorSettings" format=3]\n[resource]\n'
        path.write_text(header + "\n".join(lines) + "\n", encoding="utf-8")

    def _add_robot(self):
        folder = self.project / "addons/robot"
        if folder.exists():
            return
        folder.mkdir()
        shutil.copy(Path(__file__).with_name("robot.gd"), folder)
        keys = "".join(f'{key}="robot"\n' for key in ("name", "description", "author", "version"))
        (folder / "plugin.cfg").write_text(f'[plugin]\n{keys}script="robot.gd"\n')
        file = self.project / "project.godot"
        gdgym = '"res://addons/gdgym/plugin.cfg"'
        both = f'{gdgym}, "res://addons/robot/plugin.cfg"'
        file.write_text(file.read_text(encoding="utf-8").replace(gdgym, both), encoding="utf-8")
