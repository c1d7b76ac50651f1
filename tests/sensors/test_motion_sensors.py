"""Direction and velocity sensors."""

import pytest

CASES = """
    func case_direction():
        var body = add("Node", 10, 10)
        turn_right(body)
        var target = add("Node", 13, 14)
        var compass = sensor("direction", body, {"target": target, "unit_distance": 10})
        say("direction", compass.read())
        target.free()
        say("no target", compass.read())
    func case_bodies():
        var rigid = box("RigidBody", 0, 0, 1, 1)
        rigid.gravity_scale = 0
        rigid.linear_damp_mode = RigidBody2D.DAMP_MODE_REPLACE
        rigid.linear_velocity = at(3, 4)
        var character = box("CharacterBody", 50, 0, 1, 1)
        character.velocity = at(3, 4)
        await ticks(3)
        for body in [rigid, character]:
            var turret = add("Node", 0, 0, "", body)
            turn_right(turret)
            var speedometer = sensor("velocity", turret, {"unit_speed": 10})
            say(body.get_class().left(-2), speedometer.read())
    func case_scripted():
        for settle in [0, 2]:
            var walker = add("Node")
            var agent = Watcher.new()
            var speedometer = sensor("velocity", agent, {"unit_speed": 60})
            var readings = []
            agent.decision_period = 4
            agent.max_episode_ticks = 8
            agent.settle_ticks = settle
            agent.on_begin = func(): walker.position = at(0, 0)
            agent.on_observe = func():
                if agent.is_running():
                    readings.append(Array(speedometer.read()))
            walker.add_child(agent)
            while readings.size() < 4:
                await process_frame
                walker.position += at(0.5, 0)
            say("scripted %d" % settle, readings)
            walker.queue_free()
"""


@pytest.fixture(scope="module")
def said(lab, world):
    return lab.run(world, CASES)


def test_direction_is_in_the_frame_of_the_sensor(said):
    said.check("direction", [*said.vector(0.8, -0.6), 0.5])
    said.check("no target", [*said.vector(0, 0), 0])


@pytest.mark.parametrize("body", ["RigidBody", "CharacterBody"])
def test_velocity_of_a_body_is_in_the_frame_of_the_sensor(said, body):
    said.check(body, said.vector(0.4, -0.3))


@pytest.mark.parametrize("settle", [0, 2])
def test_velocity_of_a_plain_node_is_measured_and_ignores_the_restart(said, settle):
    said.check(f"scripted {settle}", [said.vector(0, 0), said.vector(0.5, 0)] * 2)
