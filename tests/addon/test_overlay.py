"""The overlay, in real windows."""

import json
import os
import subprocess

import numpy as np
import onnxruntime
import pytest
import torch

from gdgym.engine.game import prepare_game
from gdgym.learn.export import export_policy
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings
from gdgym.spec import BehaviorSpec
from scenes import Project, play
from shipping import export

# A pixel-art game, whose own resolution is too low for text.
SETTINGS = """[display]
window/size/viewport_width=160
window/size/viewport_height=120
window/size/window_width_override=640
window/size/window_height_override=480
window/stretch/mode="viewport"
[rendering]
renderer/rendering_method="gl_compatibility"
"""

GAME = """
    extends Node2D
    class Hero extends RLAgent:
        var story = []
        func _init():
            model = load("res://hero.onnx")
            max_episode_ticks = 8
        func _declare_actions(actions):
            actions.continuous(&"move")
            actions.discrete(&"door", 3)
        func _observe():
            story.append(randf())
            return [story[-1]]
        func _mask_actions(mask):
            mask.forbid(&"door", 1)
        func _act(action):
            story.append(Array(action.values))
            add_reward(1.0)
        func _step_reward():
            return 0.5
    class Team extends RLGroup:
        var story = []
        func _init():
            model = load("res://hero.onnx")
            size = 3
            members_per_tick = 1
            max_episode_ticks = 8
        func _declare_actions(actions):
            actions.continuous(&"move")
            actions.discrete(&"door", 3)
        func _observe_group(_members, observations):
            var rows = PackedFloat32Array([randf(), randf(), randf()])
            story.append(rows[2])
            observations.add(&"observe", rows)
        func _mask_group(_members):
            return PackedByteArray([1, 1, 1, 0, 1, 1, 1, 0, 1])
        func _act_group(members, values):
            story.append(Array(values.slice(4)))
            add_rewards(members, [7.0, 8.0, 1.5])
    func add(node, parent = self):
        parent.add_child(node)
        return node
    func frames(count = 3):
        for i in count:
            await get_tree().process_frame
    func say(value):
        printerr("SAID ", JSON.stringify(value, "", false, true))
    func press(key):
        for pressed in [true, false]:
            var event = InputEventKey.new()
            event.keycode = key
            event.pressed = pressed
            get_tree().root.push_input(event)
        await frames()
    func click(at):
        for pressed in [true, false]:
            var event = InputEventMouseButton.new()
            event.button_index = MOUSE_BUTTON_LEFT
            event.position = at
            event.pressed = pressed
            get_tree().root.push_input(event)
        await frames()
    func picture():
        await frames()
        await RenderingServer.frame_post_draw
        return get_viewport().get_texture().get_image()
    func has_panel():
        var image = await picture()
        return image.get_pixel(image.get_width() - 14, 20).v < 0.2
    func _ready():
        await play()
        get_tree().quit()
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """Its model samples and has a memory, and the overlay must disturb neither."""
    game = Project(tmp_path_factory.mktemp("overlay"), SETTINGS)
    spec = BehaviorSpec(
        name="hero",
        observations=[{"name": "observe", "shape": [1]}],
        actions=[
            {"name": "move", "kind": "continuous", "size": 1},
            {"name": "door", "kind": "discrete", "size": 3},
        ],
        period=2,
    )
    policy = Policy(spec, NetworkSettings(hidden=[4], memory=4), 0)
    with torch.no_grad():
        policy.action_head.weight.mul_(200)
    (game.folder / "hero.onnx").write_bytes(export_policy(policy, True))
    return game


def said_by(*command, **settings):
    done = subprocess.run(
        [*command, "--audio-driver", "Dummy", "--fixed-fps", "60", "--quit-after", "2000"],
        env=os.environ | {"GDGYM_LAUNCH": json.dumps(settings)},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert "ERROR" not in done.stderr and "leaked" not in done.stderr, done.stderr
    return [json.loads(line[5:]) for line in done.stderr.splitlines() if line.startswith("SAID ")]


@pytest.fixture
def run(game, godot, display):
    def run(source, *options, **settings):
        scene = game.built(GAME + source)
        prepare_game(str(scene), godot)
        return said_by(godot, "--path", game.folder, scene.name, *options, **settings)

    return run


@pytest.mark.parametrize("kind", ["Hero", "Team"])
def test_it_shows_what_the_agent_saw_chose_and_earned(run, game, kind):
    *shown, story, rewards, returns = run(f"""
    func play():
        var overlay = add(RLOverlay.new())
        var agent = add({kind}.new())
        overlay.agent = agent
        overlay.member = 2 if agent is RLGroup else 0
        await frames(2)
        var probe = overlay._screen.probe
        var last = null
        while probe.returns.size() < 2:
            if probe.decision != last:
                last = probe.decision
                say([last.readings[0][0], Array(last.taken), last.policy().map(
                    func(own): return Array(own))])
            await frames(1)
        for value in [agent.story, probe.rewards, probe.returns]:
            say(value)
    """)
    model = onnxruntime.InferenceSession(game.folder / "hero.onnx")
    assert len(shown) >= 7
    for step, (seen, taken, (mean, chances)) in enumerate(shown):
        if step % 4 == 0:
            memory = np.zeros((1, model.get_inputs()[-1].shape[1]), "f4")
        assert seen == pytest.approx(story[2 * step]) and taken == story[2 * step + 1]
        inputs = {"obs_observe": [[seen]], "noise": [[0] * 4], "mask": [[1, 0, 1]]}
        _, (outputs,), memory = model.run(None, inputs | {"memory": memory})
        weights = np.exp(outputs[1:]) * [1, 0, 1]
        assert mean + chances == pytest.approx([outputs[0], *weights / weights.sum()], abs=1e-4)
    assert rewards[:8] == [1.5] * 8 and returns == [6, 6]


def test_a_seeded_run_is_the_same_with_it_and_cameras_do_not_see_it(run):
    source = """
    func play():
        var eye = add(RLCameraSensor2D.new(), add(Node2D.new()))
        eye.zoom = 0.05
        var agents = [add(Hero.new(), add(Node2D.new())), add(Team.new()), add(Hero.new())]
        for i in 5:
            await frames(9)
            await press(KEY_PAGEDOWN)
        say([agents.map(func(agent): return agent.story), Array(eye.read()), randi()])
        say(add(Node.new()).name)
        say(await has_panel())
    """
    plain, overlaid = run(source, seed=3), run(source, seed=3, overlay=True)
    assert plain[:2] == overlaid[:2] and all(len(story) > 20 for story in plain[0][0])
    assert (plain[2], overlaid[2]) == (False, True)


def test_keys_and_arrows_choose_and_the_game_keeps_its_input(run):
    shown, chosen, clicks, kept = run("""
    var clicks = 0
    var greedy = false
    func _unhandled_input(event):
        clicks += int(event is InputEventMouseButton and event.pressed)
        if greedy:
            get_viewport().set_input_as_handled()
    func play():
        var agents = [add(Hero.new()), add(Team.new())]
        var chosen = []
        var note = func():
            chosen.append([agents.find(RLOverlay.current().agent), RLOverlay.current().member])
        var shown = [await has_panel()]
        await press(KEY_F4)
        shown.append(await has_panel())
        for key in [KEY_PAGEUP, KEY_PAGEUP, KEY_PAGEDOWN, KEY_PAGEDOWN]:
            await press(key)
            note.call()
        await click(Vector2(608, 35))
        note.call()
        await click(Vector2(500, 100))
        agents.append(add(Hero.new()))
        agents[0].free()
        agents[1].free()
        await frames(10)
        note.call()
        greedy = true
        await press(KEY_F4)
        shown.append(await has_panel())
        greedy = false
        var key = InputEventKey.new()
        key.keycode = KEY_F4
        InputMap.add_action(&"map")
        InputMap.action_add_event(&"map", key)
        await press(KEY_F4)
        shown.append(await has_panel())
        InputMap.erase_action(&"map")
        await press(KEY_F4)
        shown.append(await has_panel())
        for value in [shown, chosen, clicks, (await picture()).get_width()]:
            say(value)
    """)
    assert shown == [False, True, True, True, False]
    assert chosen == [[1, 2], [1, 1], [1, 2], [0, 0], [1, 0], [2, 0]]
    assert clicks == 1 and kept == 160


def test_the_ring_follows_the_choice_in_2d_and_3d_and_in_a_group(run):
    rings = run("""
    class Placed extends Team:
        func _overlay_position(of):
            return Vector2(10 * of, 10)
    func play():
        add(Camera2D.new()).position = Vector2(50, 0)
        add(Camera3D.new()).position.z = 5
        var flat = add(Node2D.new())
        flat.position = Vector2(5, -20)
        var overlay = add(RLOverlay.new())
        overlay.zoom = 0.5
        for agent in [add(Hero.new(), flat), add(Hero.new(), add(Node3D.new())), add(Placed.new())]:
            agent.max_episode_ticks = 0
        for steps in [0, 1, 3]:
            for i in steps:
                overlay.select_next()
            var image = await picture()
            var gold = []
            for y in range(100, 400):
                for x in 400:
                    if image.get_pixel(x, y).r > 0.7:
                        gold.append([x, y])
            say(gold)
    """)
    centres = [np.mean(ring, axis=0) for ring in rings]
    np.testing.assert_allclose(centres, [[140, 160], [320, 240], [200, 280]], atol=2)


def test_pictures_match_the_readings_and_huge_ones_are_bounded(run):
    sizes, pixel, bottom = run("""
    class Eyes extends RLGroup:
        func _declare_actions(actions):
            actions.discrete(&"many", 500)
            actions.continuous(&"wide", 500)
        func _observe_group(_members, observations):
            observations.add(&"eye", PackedByteArray([0, 255, 0, 102, 0, 51]), [3, 1, 2])
            var bytes = PackedByteArray()
            bytes.resize(1 << 20)
            observations.add(&"planes", bytes, [16, 256, 256])
            for i in 30:
                observations.add(str(i), bytes.slice(0, 50000))
    func play():
        var overlay = add(RLOverlay.new())
        overlay.zoom = 0.5
        add(Eyes.new())
        await frames(6)
        var report = overlay._screen._report
        while report._observations._pictures.is_empty():
            await picture()
        var pictures = report._observations._pictures
        say(pictures[1].map(func(texture): return texture.get_width() * texture.get_height()))
        say(pictures[0][0].get_image().get_pixel(1, 0).to_html(false))
        say(report._backings[0].get_global_rect().end.y * overlay.zoom)
    """)
    assert len(sizes) == 12 and sum(sizes) < 10_000
    assert pixel == "ff6633" and 400 < bottom <= 480


def test_under_the_trainer_it_shows_the_action_alone_and_outlasts_a_reset(game, start, display):
    scene = game.built(f"""{GAME}
    func play():
        var eye = RLCameraSensor2D.new()  # For which gdgym opens a window.
        eye.name = "Eye"
        add(eye, add(Hero.new()))
        while true:
            await Engine.get_main_loop().process_frame
            var screen = RLOverlay.current()._screen if RLOverlay.current() else null
            var last = screen.probe.decision if screen and screen.probe else null
            if last and last.by_trainer and last.policy().is_empty():
                RLStats.totals[&"door"] = last.taken[1]
    """)
    engine = start(scene, overlay=True)
    for door in (2, 0):
        play(engine, 4, door)
        engine.frame()
        assert engine.tally().stats["door"] == door
        engine.reset({"seed": 2})


IS_OPEN = """
    func play():
        var overlay = add(RLOverlay.new())
        add(Hero.new())
        await frames()
        say(overlay._screen != null)
        overlay.show_in_release = true
        await frames()
        say(overlay._screen != null)
"""


def test_it_rests_with_no_window_and_while_gdgym_works(run):
    assert run(IS_OPEN, "--headless") == run(IS_OPEN, steps=1000) == [False, False]


def test_a_release_export_shows_it_only_if_asked(game, godot, display, tmp_path):
    shipped = Project(
        tmp_path / "game", f'{SETTINGS}[application]\nrun/main_scene="res://file_1.tscn"\n'
    )
    (shipped.folder / "hero.onnx").write_bytes((game.folder / "hero.onnx").read_bytes())
    prepare_game(str(shipped.built(GAME + IS_OPEN)), godot)
    assert said_by(export(godot, shipped.folder, tmp_path / "game.x86_64")) == [False, True]
