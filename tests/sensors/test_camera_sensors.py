import numpy as np
import pytest
from worlds import TRAINING, WINDOWED

# Each camera sees 16 by 8 units in 16 by 8 pixels. In 3D it looks down from 4 above.
CASES = """
    var draws = [0]
    func tile(x, y, color, parent = stage, lit = false):
        var holder = add("Node", x, y, "", parent)
        var node = add("MeshInstance", 0, 0, "", holder)
        node.mesh = QuadMesh.new() if flat else PlaneMesh.new()
        node.mesh.size = Vector2(2, 2)
        if flat:
            node.modulate = color
        else:
            node.material_override = StandardMaterial3D.new()
            node.material_override.albedo_color = color
            node.material_override.shading_mode = int(lit)
        return holder
    func camera(parent, settings = {}):
        var node = sensor("camera", parent, settings.merged({"size": Vector2i(16, 8)}))
        node.set("zoom", 1)
        node.set("fov", 90)
        if not flat:
            node.position.y = 4
            node.rotation.x = -PI / 2
        return node
    func case_colors():
        RenderingServer.set_default_clear_color(Color.BLACK)
        RenderingServer.frame_post_draw.connect(func(): draws[0] += 1)
        tile(-7, -3, Color.RED)
        tile(3, -1, Color.GREEN)
        var blue = tile(1, 3, Color.BLUE)
        var body = add("Node")
        var eye = camera(body)
        var gray = camera(body, {"grayscale": true})
        await ticks(3)
        say("shapes", [Array(eye.get_shape()), Array(gray.get_shape())])
        say("colors", eye.read())
        say("gray", gray.read())
        await ticks(1)
        blue.position = at(-3, 1)
        say("moved", eye.read())
        turn_right(body, PI)
        say("turned", eye.read())
    func case_restart():
        var mark = tile(0, 0, Color.RED)
        await ticks(3)
        var agent = Watcher.new()
        var pictures = []
        camera(agent)
        agent.settle_ticks = 0
        agent.decision_period = 2
        agent.max_episode_ticks = 2
        agent.on_begin = func(): mark.position = at(2 * pictures.size() - 3, 1)
        agent.on_observe = func():
            if agent.is_running():
                pictures.append([])
                (func(): pictures[-1] = Array(agent._actor.observer.readings[0])).call_deferred()
        add("Node").add_child(agent)
        while pictures.size() < 4:
            await ticks(1)
        say("restart", pictures.slice(0, 3))
    func case_draws():
        var eyes = range(6).map(func(_i): return camera(stage))
        var counts = []
        var exposed = []
        for tick in 18:
            await ticks(1)
            var before = draws[0]
            var drawn = eyes.map(func(eye): return eye._film._drawn_in)
            for eye in [eyes.slice(0, 3), eyes.slice(3), []][tick % 3]:
                eye.read()
            counts.append(draws[0] - before)
            exposed.append(range(6).filter(func(i): return eyes[i]._film._drawn_in != drawn[i]))
        say("draws", counts.slice(-3))
        say("exposed", exposed.slice(-3))
        say("window", RenderingServer.viewport_get_update_mode(root.get_viewport_rid()))
    func case_arenas():
        for settings in [{}, {"spacing": 3}, {"separate_worlds": true}]:
            var template = add("Node")
            tile(1, 1, Color(0.5, 0.5, 0.5), template, true)
            if not flat:
                add("DirectionalLight", 0, 0, "", template).rotation.x = -PI / 2
            camera(template)
            var copies = arenas(template, settings)
            await ticks(3)
            var pictures = copies.map(func(copy): return Array(copy.get_node("camera").read()))
            say("arenas " + "".join(settings.keys()), pictures)
            stage.get_child(0).free()
"""


def picture(*tiles):
    """Each tile is (channel, x, y), from the middle of the picture."""
    pixels = np.zeros((3, 8, 16))
    for channel, x, y in tiles:
        pixels[channel, y + 3 : y + 5, x + 7 : x + 9] = 255
    return pixels


def assert_shows(reading, expected):
    np.testing.assert_allclose(np.reshape(reading, np.shape(expected)), expected, atol=3)


@pytest.mark.parametrize("options", [TRAINING, WINDOWED], ids=["training", "playing"])
@pytest.mark.parametrize("world", ["2D", "GodotPhysics3D"])
def test_cameras_show_their_own_arena_as_it_is_now(lab, display, world, options):
    said = lab.run(world, CASES, options)
    assert said["shapes"] == [[3, 8, 16], [1, 8, 16]]
    colors = picture((0, -7, -3), (1, 3, -1), (2, 1, 3))
    assert_shows(said["colors"], colors)
    assert_shows(said["gray"], np.tensordot([0.2126, 0.7152, 0.0722], colors, 1))
    moved = picture((0, -7, -3), (1, 3, -1), (2, -3, 1))
    assert_shows(said["moved"], moved)
    assert_shows(said["turned"], moved[:, ::-1, ::-1])
    assert_shows(said["restart"], [picture((0, x, 1)) for x in (-3, -1, 1)])

    assert said["draws"] == [1, 1, 0]
    assert said["exposed"] == [[0, 1, 2], [3, 4, 5], []]
    assert said["window"] != 0, "the main window was left disabled"

    # A copy in a world of its own has one sun, as the game does.
    alone = np.reshape(said["arenas separate_worlds"][-1], (3, 8, 16))
    np.testing.assert_array_equal(alone > 50, picture((0, 1, 1), (1, 1, 1), (2, 1, 1)) > 0)
    for key in ("", "spacing", "separate_worlds"):
        assert_shows(said[f"arenas {key}"], [alone] * 9)
