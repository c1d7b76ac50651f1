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


def test_rays_agree_with_physics_among_random_shapes(project, start):
    scene = project.built(f"""{WORLD}
    class Probe extends Idle:
        var rays = RLRaySensor2D.new()
        func _act(_action):
            rays.position = Vector2(randf(), randf()) * 2000
            rays.rotation = randf() * TAU
            rays.collide_with_areas = randf() < 0.3
        func _observe():
            var exact = []
            for end in rays.global_transform * rays.get_ends():
                var query = PhysicsRayQueryParameters2D.create(rays.position, end, 1)
                query.collide_with_areas = rays.collide_with_areas
                var hit = rays.get_world_2d().direct_space_state.intersect_ray(query)
                exact.append(1 - rays.position.distance_to(hit.position) / 200 if hit else 0)
            return exact
    func _ready():
        for i in 130:
            var body = [StaticBody2D, CharacterBody2D, StaticBody2D, Area2D][i % 4].new()
            box(body, Vector2(randf(), randf()) * 2000, Vector2(randf(), randf()) * 150)
            body.rotation = randf() * TAU
            body.collision_layer = 2 if i % 7 == 0 else 1
            var shape = body.get_child(0)
            shape.position.x = 30
            shape.scale = Vector2.ONE * randf_range(0.5, 2)
            shape.disabled = i % 11 == 0
            if i % 3 == 0:
                shape.shape = CapsuleShape2D.new() if i % 5 == 0 else CircleShape2D.new()
        var probe = Probe.new()
        probe.decision_period = 1
        probe.rays.name = "Rays"
        add_child(probe)
        add_child(probe.rays)
    """)
    sensed, exact = np.concatenate([b.observations for b in play(start(scene), 1500)], axis=1)
    assert 0.2 < (exact > 0).mean() < 0.8
    assert (np.abs(sensed - exact) > 1e-3).sum() <= 2  # A ray may graze a corner.
