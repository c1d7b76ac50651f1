"""Sensors and arenas, on geometry worked out by hand."""

import numpy as np
import pytest
from scenes import ARENAS, play

WORLD = """
    extends Node2D
    class Idle extends RLAgent:
        func _declare_actions(actions):
            actions.continuous(&"move")
    func box(body, at, size):
        var shape = CollisionShape2D.new()
        shape.shape = RectangleShape2D.new()
        shape.shape.size = size
        body.position = at
        body.add_child(shape)
        add_child(body)
        return body
"""


@pytest.mark.parametrize("holder", ["body", "agent"])
def test_rays_and_direction_follow_their_body(project, start, holder):
    scene = project.built(f"""{WORLD}
    func _ready():
        var body = box(CharacterBody2D.new(), Vector2(100, 100), Vector2(20, 20))
        body.rotation = PI / 2
        var agent = Idle.new()
        body.add_child(agent)
        box(StaticBody2D.new(), Vector2(100, 160), Vector2(20, 20))
        box(StaticBody2D.new(), Vector2(260, 100), Vector2(20, 20))
        box(Area2D.new(), Vector2(40, 100), Vector2(20, 20))
        var rays = RLRaySensor2D.new()
        rays.name = "Rays"
        rays.ray_count = 4
        {holder}.add_child(rays)
        var compass = RLDirectionSensor2D.new()
        compass.name = "ToGoal"
        compass.target = box(Area2D.new(), Vector2(400, 500), Vector2.ONE)
        {holder}.add_child(compass)
    """)
    (block,) = start(scene).frame()
    assert [entry.name for entry in block.spec.observations] == ["rays", "to_goal"]
    # It faces down: a wall 50 ahead, an area on its right, and a wall 150 to its left.
    np.testing.assert_allclose(block.observations[0], [[0.75, 0, 0, 0.25]], atol=1e-5)
    np.testing.assert_allclose(block.observations[1], [[0.8, -0.6, 0.5]], atol=1e-5)


def arenas(project, arena, **properties):
    copies = {"script": ARENAS, "arena": arena, "training_copies": 9} | properties
    return project.scene(("Main", "Node", {}), ("Arenas", "Node", copies))


OPEN_ARENA = f"""{WORLD}
    var body
    func _ready():
        box(StaticBody2D.new(), Vector2(60, 0), Vector2(20, 20))
        body = box(CharacterBody2D.new(), Vector2.ZERO, Vector2(20, 20))
        var rays = RLRaySensor2D.new()
        rays.ray_count = 4
        rays.length = 5000
        rays.name = "Rays"
        body.add_child(rays)
        body.add_child(Idle.new())
"""


@pytest.mark.parametrize("separate", [False, True])
def test_long_rays_do_not_reach_another_copy(project, start, separate):
    (block,) = start(arenas(project, project.built(OPEN_ARENA), separate_worlds=separate)).frame()
    np.testing.assert_allclose(block.observations[0], [[0.99, 0, 0, 0]] * 9, atol=1e-5)


def test_an_agent_in_another_copy_is_reported(project, cli, start):
    arena = project.built(f"{OPEN_ARENA}        body.global_position = Vector2.ZERO")
    assert "has left its arena for another copy" in cli("check", arenas(project, arena)).error
    assert play(start(arenas(project, arena, separate_worlds=True)), 40)[-1].deciding == 9
