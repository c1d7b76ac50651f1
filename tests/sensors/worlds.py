"""Runs one script against 2D or 3D sensors, and collects what it says.

Scripts lay things out on a plan, with x to the right and y down the page. In 3D that y is z.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gdgym.engine.game import HEADLESS
from scenes import Project, gdscript

WINDOWED = ("--rendering-method", "gl_compatibility", "--audio-driver", "Dummy")
TRAINING = (*WINDOWED, "--disable-render-loop", "--fixed-fps", "60")

TOOLS = """
    extends SceneTree
    const Moment = preload("res://addons/gdgym/sensors/moment.gd")
    var flat = D == "2D"
    var stage
    class Watcher extends RLAgent:
        var on_begin = func(): pass
        var on_observe = func(): pass
        func _init():
            stagger = Stagger.NEVER
        func _declare_actions(actions):
            actions.continuous(&"move")
        func _begin_episode():
            on_begin.call()
        func _observe():
            on_observe.call()
            return [0]
    func _initialize():
        seed(1)
        for method in get_script().get_script_method_list():
            if method.name.begins_with("case_"):
                stage = Node.new()
                root.add_child(stage)
                await ticks(1)
                await call(method.name)
                stage.queue_free()
                await ticks(2)
        say("finished", true)
        quit()
    func ticks(count):
        for i in count:
            await physics_frame
    func say(key, value):
        var plain = Array(value) if typeof(value) > TYPE_ARRAY else value
        print("SAID ", JSON.stringify({key: plain}))
    func at(x, y):
        return Vector2(x, y) if flat else Vector3(x, 0, y)
    func turn_right(node, angle = PI / 2):
        node.rotation = angle if flat else Vector3(0, -angle, 0)
    func add(type, x = 0, y = 0, group = "", parent = stage):
        var node = ClassDB.instantiate(type + D)
        node.position = at(x, y)
        if group:
            node.add_to_group(group)
        parent.add_child(node)
        return node
    func box(type, x, y, width, depth, group = "", parent = stage):
        var body = add(type, x, y, group, parent)
        var holder = add("CollisionShape", 0, 0, "", body)
        holder.shape = RectangleShape2D.new() if flat else BoxShape3D.new()
        holder.shape.size = Vector2(width, depth) if flat else Vector3(width, 2, depth)
        return body
    func sensor(kind, parent, settings = {}):
        var file = "property_sensor" if kind == "property" else kind + "_sensor_" + D.to_lower()
        var node = load("res://addons/gdgym/sensors/rl_%s.gd" % file).new()
        node.name = kind
        for key in settings:
            if key == "kinds":
                node.kinds.assign(settings.kinds)
            else:
                node.set(key, settings[key])
        parent.add_child(node, true)
        return node
    func arenas(template, settings = {}):
        for node in template.find_children("*", "", true, false):
            node.owner = template
            for group in node.get_groups():
                if not group.begins_with("_"):
                    node.remove_from_group(group)
                    node.add_to_group(group, true)
        var copier = RLArenas.new()
        copier.arena = PackedScene.new()
        copier.arena.pack(template)
        template.free()
        for key in settings:
            copier.set(key, settings[key])
        RLArenas.Launch.settings["arenas"] = 9
        stage.add_child(copier)
        RLArenas.Launch.settings.clear()
        return copier.get_children().map(func(c): return c.get_child(0) if c is Viewport else c)
"""


@dataclass
class Said:
    world: str
    values: dict
    errors: list[str]

    def __getitem__(self, key):
        return self.values[key]

    def vector(self, x, y, up=0):
        """A vector on the plan, as this world spells it."""
        return [x, y] if self.world == "2D" else [x, up, y]

    def check(self, key, expected):
        np.testing.assert_allclose(np.ravel(self[key]), np.ravel(expected), atol=1e-3)


@dataclass
class Lab:
    godot: Path
    project: Project

    def run(self, world, source, options=HEADLESS, errors=False):
        """Runs each `case_` function of the source on an empty stage. Arenas have nine copies."""
        physics = "DEFAULT" if world == "2D" else world
        override = f'[physics]\n3d/physics_engine="{physics}"\n'
        (self.project.folder / "override.cfg").write_text(override)
        text = gdscript(TOOLS) + f'const D = "{"2D" if world == "2D" else "3D"}"\n'
        script = self.project.write(".gd", text + gdscript(source))
        command = [self.godot, *options, "--path", self.project.folder, "-s", script]
        lines = subprocess.run(
            [*command, "--quit-after", "3000"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
        ).stdout.splitlines()
        said = Said(world, {}, [line for line in lines if "ERROR" in line or "leaked" in line])
        for line in lines:
            if line.startswith("SAID "):
                said.values |= json.loads(line[5:])
        log = "\n".join(line for line in lines if not line.startswith("SAID "))
        assert "finished" in said.values and (errors or not said.errors), log
        return said
