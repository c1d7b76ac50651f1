"""Nearest and grid sensors."""

import numpy as np
import pytest

CASES = """
    func case_nearest():
        var me = add("CharacterBody", 10, 10, "foes")
        turn_right(me)
        add("Node", 10, 21, "foes")
        add("Node", 11, 10, "friends")
        add("CharacterBody", 13, 14, "foes").velocity = at(2, 0)
        var walker = add("Node", 8, 10.1, "foes")
        var settings = {"group": &"foes", "reach": 10, "include_velocity": true, "unit_speed": 4}
        var near = sensor("nearest", me, settings)
        near.read()
        await ticks(2)
        walker.position = at(8, 10)
        say("nearest", near.read())
        near.include_velocity = false
        near.count = 1
        walker.queue_free()
        Moment.number += 1
        say("freed", near.read())
        await ticks(1)
        var part = Node.new()
        add("Node", 10, 11).add_child(part)
        part.add_to_group("foes")
        say("spawned", near.read())
    func case_respawn():
        var walker = add("Node", 0, 0, "foes")
        var other = Watcher.new()
        sensor("velocity", other)
        other.decision_period = 2
        other.max_episode_ticks = 6
        other.settle_ticks = 0
        other.on_begin = func(): walker.position = at(0, 0)
        walker.add_child(other)
        var settings = {"group": &"foes", "count": 1, "include_velocity": true, "unit_speed": 60}
        var near = sensor("nearest", stage, settings)
        var speeds = []
        for i in 30:
            await process_frame
            walker.position += at(0.5, 0)
            speeds.append(near.read()[3 if flat else 4])
        say("respawn", speeds)
    func case_arenas():
        for separate in [false, true]:
            var template = add("Node")
            add("Node", 3, 4, "foes", template).name = "Foe"
            sensor("nearest", template, {"group": &"foes", "count": 2, "reach": 0})
            var grid = sensor("grid", template, {"cells": Vector2i(3, 1), "cell_size": 500})
            grid.kinds.assign([&"walls"])
            grid.collision_mask = 1
            var copies = arenas(template, {"separate_worlds": separate})
            var stray = add("Node", 0, 0, "foes")
            box("StaticBody", 1, 1, 1, 1, "walls", copies[4])
            copies[7].get_node("Foe").remove_from_group("foes")
            await ticks(2)
            for kind in ["nearest", "grid"]:
                var readings = copies.map(func(copy): return Array(copy.get_node(kind).read()))
                say("%s %s" % [kind, separate], readings)
            stray.free()
            stage.get_child(0).free()
    func case_crowd():
        var places = []
        var members = []
        for i in 1500:
            var place = [randf() * 100, randf() * 100] if i % 3 else [randf(), 900 + randf()]
            places.append([50, 50] if i < 60 else place)
            members.append(add("Node", places[i][0], places[i][1], "crowd"))
        var nearest = []
        var grids = []
        for member in members.slice(50, 150):
            var settings = {"group": &"crowd", "count": 5, "reach": 0}
            nearest.append(Array(sensor("nearest", member, settings).read()))
            settings = {"kinds": [&"crowd"], "cell_size": 2}
            grids.append(Array(sensor("grid", member, settings).read()))
        say("crowd", {"places": places, "nearest": nearest, "grids": grids})
    func case_grid():
        var me = box("CharacterBody", 100, 100, 5, 5, "foes")
        turn_right(me)
        add("Node", 110, 80, "foes")
        add("Node", 100, 126, "foes")
        var flying = add("Node", 90, 100, "foes")
        flying.position += at(-6, 0) if flat else Vector3(0, 2.1, 0)
        box("StaticBody", 90, 110, 10, 30, "walls")
        box("StaticBody", 110, 110, 10, 10)
        var settings = {"kinds": [&"foes", &"walls"], "cells": Vector2i(5, 3), "cell_size": 10}
        var grid = sensor("grid", me, settings)
        await ticks(2)
        say("shape", grid.get_shape())
        say("origins", grid.read())
        grid.collision_mask = 1
        say("shapes", grid.read())
"""


@pytest.fixture(scope="module")
def said(lab, world):
    return lab.run(world, CASES)


def test_nearest_come_first_in_the_frame_of_the_sensor_and_zeros_fill_the_rest(said):
    v = said.vector
    # The walker went 0.1 up the page in two ticks, which is 3 a second.
    walker, body = [1, *v(0, 0.2), *v(-0.75, 0)], [1, *v(0.4, -0.3), *v(0, -0.5)]
    said.check("nearest", [walker, body, [0] * len(body)])


def test_members_may_be_freed_and_spawned(said):
    said.check("freed", [1, *said.vector(0.4, -0.3)])
    said.check("spawned", [1, *said.vector(0.1, 0)])


def test_a_member_that_restarts_shows_no_jump(said):
    assert min(said["respawn"]) == 0
    assert np.median(said["respawn"]) == pytest.approx(0.5)


@pytest.mark.parametrize("separate", ["false", "true"])
def test_only_members_of_the_same_copy_are_sensed(said, separate):
    foe, none = [1, *said.vector(3, 4)], [0, *said.vector(0, 0)]
    said.check(f"nearest {separate}", [[none if i == 7 else foe, none] for i in range(9)])
    said.check(f"grid {separate}", [[0, i == 4, 0] for i in range(9)])


def test_a_crowd_reads_as_a_plain_search_does(said):
    crowd = said["crowd"]
    places = np.array(crowd["places"])
    for me, nearest, grid in zip(range(50, 150), crowd["nearest"], crowd["grids"], strict=True):
        offsets = np.delete(places, me, axis=0) - places[me]
        sensed = np.reshape(nearest, (5, -1))
        assert sensed[:, 0].all()
        exact = np.sort(np.linalg.norm(offsets, axis=1))[:5]
        np.testing.assert_allclose(np.linalg.norm(sensed[:, 1:], axis=1), exact, atol=1e-3)
        counts = np.histogram2d(offsets[:, 1], offsets[:, 0], 9, [[-9, 9], [-9, 9]])[0]
        np.testing.assert_array_equal(np.reshape(grid, (9, 9)), counts > 0)


def test_a_grid_turns_with_its_sensor_and_has_a_channel_for_each_kind(said):
    assert said["shape"] == [2, 3, 5]
    foes = [[1, 0, 0, 0, 0], [0] * 5, [0] * 5]
    said.check("origins", [foes, [[0] * 5, [0] * 5, [0, 0, 0, 1, 0]]])
    said.check("shapes", [foes, [[0] * 5, [0] * 5, [0, 0, 1, 1, 1]]])
