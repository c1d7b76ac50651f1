import numpy as np
import pytest

CASES = """
    func case_kinds():
        var body = box("CharacterBody", 100, 100, 2, 2, "foes")
        # Both then face down the page.
        turn_right(body, PI / 2 if flat else PI)
        var holder = Node.new()
        body.add_child(holder)
        box("StaticBody", 100, 106, 2, 2, "walls")
        box("StaticBody", 100, 109, 2, 2, "foes")
        box("Area", 96, 100, 2, 2, "foes").add_to_group("walls")
        box("StaticBody", 91, 100, 2, 2, "foes")
        box("StaticBody", 103, 100, 2, 2)
        await ticks(2)
        for count in [4, 16]:
            var settings = {"ray_count": count, "length": 10, "kinds": [&"walls", &"foes"]}
            var rays = sensor("ray", holder, settings)
            say("bodies %d" % count, rays.read())
            rays.collide_with_areas = true
            say("areas %d" % count, rays.read())
    func case_rows():
        if flat:
            return
        box("StaticBody", 0, 0, 100, 100).position.y = -3
        box("StaticBody", 5, -5, 2, 100)
        await ticks(2)
        var settings = {"ray_count": 3, "spread": 180, "row_count": 3, "row_spread": 60}
        say("rows", sensor("ray", stage, settings).read())
    func case_random_shapes():
        var types = ["Rectangle", "Circle", "Capsule"] if flat else ["Box", "Sphere", "Capsule"]
        types.append("Rectangle" if flat else "Cylinder")
        for i in 120:
            var type = ["StaticBody", "CharacterBody", "Area"][i % 3]
            var body = add(type, randf() * 1200, randf() * 1200, ["a", "b", ""].pick_random())
            var holder = add("CollisionShape", 10, 0, "", body)
            holder.shape = ClassDB.instantiate(types.pick_random() + "Shape" + D)
            holder.shape.set("size", at(50, 30) if flat else Vector3(50, 40, 30))
            holder.shape.set("height", 70)
            holder.shape.set("radius", 20)
            body.rotation = randf() * TAU if flat else Vector3(randf(), randf(), randf()) * TAU
            body.scale *= 1.5 if i % 13 == 0 else 1
            holder.disabled = i % 11 == 0
        await ticks(2)
        var rays = sensor("ray", stage, {"length": 100, "kinds": [&"a", &"b"]})
        var space = (root.world_2d if flat else root.world_3d).direct_space_state
        var query = ClassDB.instantiate("PhysicsRayQueryParameters" + D)
        var sensed = []
        var exact = []
        for i in 600:
            rays.position = at(randf() * 1200, randf() * 1200)
            rays.rotation = randf() * TAU if flat else Vector3(randf() / 4, randf() * TAU, 0)
            rays.collide_with_areas = i % 4 == 0
            query.collide_with_areas = i % 4 == 0
            query.from = rays.position
            sensed.append_array(rays.read())
            for end in rays.global_transform * rays.get_ends():
                query.to = end
                var hit = space.intersect_ray(query)
                exact.append(end.distance_to(hit.position) / 100 if hit else 0)
                for kind in rays.kinds:
                    exact.append(int(not hit.is_empty() and hit.collider.is_in_group(kind)))
        say("random", [sensed, exact])
    func case_arenas():
        var template = add("Node")
        box("StaticBody", 6, 0, 2, 2, "", template)
        sensor("ray", template, {"ray_count": 4, "length": 500})
        var copies = arenas(template)
        await ticks(2)
        say("arenas", copies.map(func(copy): return Array(copy.get_node("ray").read())))
"""


@pytest.fixture(scope="module")
def said(lab, world):
    return lab.run(world, CASES)


@pytest.mark.parametrize("count", [4, 16])
def test_rays_tell_the_distance_and_kind_of_the_first_thing_hit(said, count):
    # Ahead is a wall at 5. To the right are an area of both kinds at 3 and a foe at 8. Behind is
    # nothing, and to the left is something of no kind at 2.
    for key, right in [("bodies", [0.2, 0, 1]), ("areas", [0.7, 1, 0])]:
        square = np.reshape(said[f"{key} {count}"], (count, 3))[:: count // 4]
        np.testing.assert_allclose(square, [[0.5, 1, 0], right, [0, 0, 0], [0.8, 0, 0]], atol=1e-4)


@pytest.mark.parametrize("world", ["GodotPhysics3D", "Jolt Physics"], indirect=True)
def test_rows_go_from_low_to_high_and_from_left_to_right(said):
    # The floor is 2 below, so 4 along a ray that dips 30 degrees. A wall is 4 to the right, and
    # so low that the rising ray clears it.
    said.check("rows", [[0.6, 0.6, 0.6], [0, 0, 0.6], [0, 0, 0]])


def test_rays_agree_with_physics_among_random_shapes(said):
    sensed, exact = np.reshape(said["random"], (2, -1, 3))
    assert (exact.mean(axis=0) > 0.03).all()
    assert (np.abs(sensed - exact) > 2e-3).any(axis=1).sum() <= 5  # A ray may graze an edge.


def test_long_rays_do_not_reach_another_copy(said):
    said.check("arenas", [[0.99, 0, 0, 0] if said.world == "2D" else [0, 0.99, 0, 0]] * 9)
