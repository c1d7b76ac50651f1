"""What a real editor shows of a scene's mistakes. One editor looks at all the scenes."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gdgym.engine import bundled
from scenes import ARENAS, Project

ADDON = "res://addons/gdgym"
MAIN = ("Main", "Node2D", {})
ACT = "func _act(_action):\n    pass\n"
DECLARE = "func _declare_actions(_actions):\n    pass\n"
BLIND = f"extends RLAgent\n{ACT}{DECLARE}"
GROUP = f"extends RLGroup\n{DECLARE}func _observe_group(_m, _o):\n    pass\n"


def node(name, script, kind="Node", **properties):
    return (name, kind, {"script": script} | properties)


def res(project, path):
    return f"res://{path.relative_to(project.folder).as_posix()}"


def cases(p):
    """For each: the scene, and words of the warning on each row that should have one."""
    good, blind = p.agent_script(ACT), p.script(BLIND)
    rays = f"{ADDON}/sensors/rl_ray_sensor_2d.gd"
    team = node("Team", f"{ADDON}/agent/rl_team.gd")

    def hero(script, *more, **properties):
        return p.scene(MAIN, node("Hero", script, **properties), *more)

    def helper(line):
        return node("Helper", p.script(f"extends Node\nfunc _ready():\n    {line}"))

    def holding(part):
        text = (
            f'[gd_scene format=3]\n[ext_resource type="PackedScene" path="{res(p, part)}" id="0"]'
        )
        nodes = '[node name="Level" type="Node"]\n[node name="Part" parent="." instance='
        return p.write(".tscn", f'{text}\n{nodes}ExtResource("0")]\n')

    def arenas(arena):
        return p.scene(MAIN, node("Arenas", ARENAS, arena=arena))

    part, arena = hero(blind), hero(blind)
    stray = node("Hero/Eyes", rays, "Node2D"), node("Rival", good), node("Lost", rays, "Node2D")
    model = "res://models/ball_chase.onnx"
    return {
        "no script": (hero(f"{ADDON}/agent/rl_agent.gd"), {"Hero": "no script of its own"}),
        "no actions": (hero(p.script(f"extends RLAgent\n{ACT}")), {"Hero": "no _declare_actions"}),
        "misspelt": (
            hero(p.agent_script(ACT + "func _begin_episod():\n    pass")),
            {"Hero": "Did you mean _begin_episode()?"},
        ),
        "a helper that is called": (
            hero(p.agent_script("func _act(_a):\n    _observed()\nfunc _observed():\n    pass")),
            {},
        ),
        "inherited hooks": (hero(p.script(f'extends "{res(p, good)}"')), {}),
        "blind": (hero(blind), {"Hero": "observes nothing"}),
        "sensor beside": (hero(blind, node("Eyes", rays, "Node2D")), {}),
        "sensor from code": (hero(blind, helper("add_child(load('res://e').instantiate())")), {}),
        "part": (part, {}),
        "holder of a blind part": (holding(part), {"Part": '"Hero" observes nothing'}),
        "arena": (arena, {"Hero": "observes nothing"}),
        "holder of a blind arena": (arenas(arena), {"Arenas": "observes nothing"}),
        "stray sensor": (hero(good, *stray), {"Lost": "observed by no agent"}),
        "sensor read by code": (hero(good, *stray, helper("$'../Lost'.read()")), {}),
        "sensor alone": (p.scene(MAIN, node("Eyes", rays, "Node2D")), {}),
        "group with _act": (hero(p.script(GROUP + ACT)), {"Hero": "Use _act_group()"}),
        "other model": (hero(good, model=model), {"Hero": 'trained for "ball_chase"'}),
        "own model": (hero(good, model=model, behavior_name="ball_chase"), {}),
        "broken model": (hero(good, model="res://broken.onnx"), {"Hero": "cannot be loaded"}),
        "empty team": (hero(good, team), {"Team": "has no members"}),
        "team from code": (hero(good, team, helper("$'../Team'.members = []")), {}),
        "no arena": (p.scene(MAIN, node("Arenas", ARENAS)), {"Arenas": "has no arena"}),
        "empty arena": (arenas(p.scene(MAIN)), {"Arenas": "arena with no agent"}),
        "crowd": (p.scene(MAIN, node("Crowd", f"{ADDON}/crowd/rl_crowd.gd")), {"Crowd": "TileMap"}),
        "no _act": (hero(p.agent_script()), {"Hero": "no _act()"}),  # Last, to be fixed.
    }


class Editor:
    def __init__(self, folder, godot):
        self.project = Project(folder / "Mon jeu préféré")
        root = self.project.folder
        shutil.copytree(bundled.PROJECT / "examples", root / "examples")
        shutil.copytree(bundled.MODELS / "ball_chase", root / "models")
        (root / "broken.onnx").write_text("not a model")
        self.cases = cases(self.project)
        self.examples = [res(self.project, path) for path in root.glob("examples/**/*.tscn")]
        scenes = self.examples + [res(self.project, scene) for scene, _ in self.cases.values()]
        fix = ACT.replace("    ", "\t")
        (root / "job.json").write_text(json.dumps({"scenes": scenes, "fix": fix}))
        homes = ("HOME", "APPDATA", "XDG_CONFIG_HOME")
        self._env = os.environ | dict.fromkeys(homes, str(folder / "home"))
        self._command = [godot, "--headless", "--path", root]
        self.run("--import")
        (self.own_template,) = (folder / "home").rglob("RLGroup/*.gd")
        self.own_template.write_text(self.own_template.read_text() + "# Mine.\n")
        self._add_probe(root)
        self.log = self.run("--editor")
        self.seen = json.loads(self.log.partition("SEEN ")[2].splitlines()[0])

    def run(self, *options):
        done = subprocess.run(
            [*self._command, *options], env=self._env, capture_output=True, timeout=200
        )
        return (done.stdout + done.stderr).decode()

    @staticmethod
    def _add_probe(root):
        folder = root / "addons/probe"
        folder.mkdir()
        shutil.copy(Path(__file__).with_name("warnings_probe.gd"), folder / "probe.gd")
        keys = "".join(f'{key}=""\n' for key in ("name", "description", "author", "version"))
        (folder / "plugin.cfg").write_text(f'[plugin]\n{keys}script="probe.gd"\n')
        settings = root / "project.godot"
        both = 'plugin.cfg", "res://addons/probe/plugin.cfg"'
        settings.write_text(settings.read_text().replace('plugin.cfg"', both))


@pytest.fixture(scope="module")
def editor(tmp_path_factory, godot):
    return Editor(tmp_path_factory.mktemp("editor"), godot)


def test_each_mistake_is_shown_on_its_row_and_valid_scenes_have_none(editor):
    for name, (scene, wanted) in editor.cases.items():
        rows = editor.seen[res(editor.project, scene)]
        assert rows.keys() == wanted.keys(), (name, rows)
        assert all(words in rows[row] for row, words in wanted.items()), (name, rows)


def test_no_example_has_a_warning(editor):
    assert editor.examples
    assert {scene: editor.seen[scene] for scene in editor.examples if editor.seen[scene]} == {}


def test_the_inspector_shows_it_too_until_the_script_is_fixed(editor):
    assert "no _act()" in editor.seen["banner"]
    assert editor.seen["fixed"] == [{}, ""]


def test_looking_causes_no_script_error(editor):
    assert "SCRIPT ERROR" not in editor.log


def test_a_new_script_has_the_hooks_and_runs_as_it_is(editor, cli):
    agent, group = editor.seen["scripts"]
    scene = editor.project.scene(MAIN, node("One", agent), node("Many", group))
    outcome = cli("check", scene)
    assert outcome.code == 0, outcome.err
    assert "move" in outcome.out and "last_move" in outcome.out


def test_a_changed_template_is_kept(editor):
    assert "# Mine." in (editor.project.folder / "my_rl_group.gd").read_text()
