"""Small games for tests, written into one shared project."""

import itertools
import textwrap
from pathlib import Path

import numpy as np

from gdgym.engine.addon import install_addon

RESOURCE_TYPES = {".gd": "Script", ".tscn": "PackedScene", ".onnx": "Resource"}
ARENAS = "res://addons/gdgym/agent/rl_arenas.gd"

# Any of these that a test's script does not define is added to it.
DEFAULT_METHODS = {
    "_declare_actions": '(actions):\n\tactions.continuous(&"move", 1)',
    "_observe": "():\n\treturn [randf()]",
}


def gdscript(source):
    """Lets tests indent with spaces."""
    return textwrap.dedent(source).replace("    ", "\t").strip() + "\n"


class Project:
    def __init__(self, folder: Path, settings=""):
        self.folder = folder
        self._numbers = itertools.count()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "project.godot").write_text(f"config_version=5\n{settings}")
        install_addon(folder)

    def write(self, suffix, text):
        path = self.folder / f"file_{next(self._numbers)}{suffix}"
        path.write_text(text, encoding="utf-8")
        return path

    def script(self, source):
        return self.write(".gd", gdscript(source))

    def agent_script(self, body=""):
        source = "extends RLAgent\n" + gdscript(body)
        for name, rest in DEFAULT_METHODS.items():
            if f"func {name}(" not in source:
                source += f"func {name}{rest}\n"
        return self.write(".gd", source)

    def scene(self, *nodes):
        """Each node is (path, type, properties), the root first. Paths are resources."""
        resources, lines = [], []
        for index, (path, kind, properties) in enumerate(nodes):
            parent, _, name = path.rpartition("/")
            place = f' parent="{parent or "."}"' if index else ""
            lines.append(f'[node name="{name}" type="{kind}"{place}]')
            for key, value in properties.items():
                if isinstance(value, Path):
                    value = f"res://{value.relative_to(self.folder).as_posix()}"
                if isinstance(value, str) and value.startswith("res://"):
                    hint = RESOURCE_TYPES[Path(value).suffix]
                    resources.append(
                        f'[ext_resource type="{hint}" path="{value}" id="{len(resources)}"]'
                    )
                    lines.append(f'{key} = ExtResource("{len(resources) - 1}")')
                elif isinstance(value, str):
                    lines.append(f'{key} = "{value}"')
                else:
                    lines.append(
                        f"{key} = {str(value).lower() if isinstance(value, bool) else value}"
                    )
        return self.write(".tscn", "\n".join(["[gd_scene format=3]", *resources, *lines, ""]))

    def agents(self, body="", count=1, **properties):
        """A scene of `count` agents with this script, named Hero0, Hero1 and so on."""
        properties = {"script": self.agent_script(body), "behavior_name": "hero"} | properties
        heroes = [(f"Hero{index}", "Node", properties) for index in range(count)]
        return self.scene(("Main", "Node2D", {}), *heroes)

    def built(self, source):
        """A scene whose root, a Node2D with this script, builds the rest."""
        return self.scene(("Main", "Node2D", {"script": self.script(source)}))


def play(engine, frames, action=0.0):
    """Answers every decision with one value. Returns all the blocks, in order."""
    blocks = []
    for _ in range(frames):
        frame = engine.frame()
        blocks += frame
        engine.act([np.full((b.deciding, b.spec.action_width), action, "f4") for b in frame])
    return blocks
