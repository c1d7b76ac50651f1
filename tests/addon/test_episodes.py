"""When agents decide, and what reaches the trainer around a reset."""

from itertools import pairwise

import numpy as np
import pytest

from scenes import play

# Observes its episode's number, and how many decisions it has made in it.
COUNTER = """
    var episode = 0
    var decisions = 0
    func _begin_episode():
        episode += 1
        decisions = 0
    func _observe():
        return [episode, decisions]
"""


def rows(blocks):
    """(kind, observation, reward) for each row, in order."""
    return [
        (
            "decide" if row >= b.ended else "terminated" if b.terminated[row] else "truncated",
            b.observations[0][row].tolist(),
            float(b.rewards[row]),
        )
        for b in blocks
        for row in range(len(b.ids))
    ]


def test_the_last_and_first_observations_share_a_frame(project, start):
    script = f"""{COUNTER}
    func _act(_action):
        if is_running():
            decisions += 1
            add_reward(1)
            if decisions == 2:
                end_episode()
                add_reward(10)  # On the same tick, so the order does not matter.
                decisions = 99  # Too late: the last observation is latched.
    """
    blocks = play(start(project.agents(script)), 4)
    assert [block.deciding for block in blocks] == [1, 1, 1, 1]
    assert rows(blocks) == [
        ("decide", [1, 0], 0),
        ("decide", [1, 1], 1),
        ("terminated", [1, 2], 11),
        ("decide", [2, 0], 0),
        ("decide", [2, 1], 1),
    ]
    assert (blocks[2].returns.tolist(), blocks[2].lengths.tolist()) == ([12], [2])


def test_a_time_out_is_a_truncation_with_the_true_last_observation(project, start):
    script = f"{COUNTER}\n    func _act(_action):\n        decisions += 1"
    scene = project.agents(script, max_episode_ticks=16, settle_ticks=0)
    assert rows(play(start(scene), 3))[2:] == [("truncated", [1, 2], 0), ("decide", [2, 0], 0)]


@pytest.mark.parametrize("period", [1, 3, 8])
def test_nothing_leaks_across_a_reset(project, start, period):
    """A CharacterBody walks into an Area, whose signal comes ticks after the body has gone."""
    scene = project.built(f"""
        extends Node2D
        class Walker extends RLAgent:
            var body = CharacterBody2D.new()
            var speed = 0.0
            var limit = 0
            func _declare_actions(actions):
                actions.continuous(&"move")
            func _act(action):
                speed = action.value(&"move") * 10
            func _begin_episode():
                body.position = Vector2.ZERO
                limit = limit % 12 + 1  # So that the end falls on every tick of the period.
            func _observe():
                return [body.position.x]
            func _physics_process(_delta):
                body.position.x += speed
                add_reward(0.0 if is_running() or body.position.x > 0 else 500.0)
                if is_running() and body.position.x >= limit * 10:
                    body.position.x = 1000
                    end_episode()
            func on_trap(_body):
                add_reward(-100)
                count(&"trapped")
                end_episode()
        func shaped(body):
            var shape = CollisionShape2D.new()
            shape.shape = CircleShape2D.new()
            body.add_child(shape)
            add_child(body)
            return body
        func _ready():
            var walker = Walker.new()
            walker.decision_period = {period}
            shaped(walker.body).add_child(walker)
            var trap = shaped(Area2D.new())
            trap.position.x = 1000
            trap.body_entered.connect(walker.on_trap)
            trap.body_entered.connect(func(_body): RLStats.add(&"signals"))
    """)
    engine = start(scene)
    seen = rows(play(engine, 200, action=1.0))
    firsts = [now for before, now in pairwise(seen) if before[0] != "decide"]
    stats = engine.tally().stats
    assert stats["signals"] > 10 and len(firsts) > 10
    assert "trapped" not in stats
    assert all(reward == 0 for _, _, reward in seen)
    assert all(observation == [0] for _, observation, _ in firsts), "the old action moved it"


def test_stacking_restarts_with_the_episode(project, start):
    script = f"{COUNTER}\n    func _act(_action):\n        decisions += 1"
    scene = project.agents(script, stacked_observations=2, max_episode_ticks=16, settle_ticks=0)
    assert [observation for _, observation, _ in rows(play(start(scene), 3))] == [
        [1, 0, 1, 0],
        [1, 0, 1, 1],
        [1, 1, 1, 2],
        [2, 0, 2, 0],
    ]


def test_a_freed_agent_is_truncated_and_a_spawned_one_joins(project, start):
    scene = project.agents(
        """
        var age = 0
        func _observe():
            return [age]
        func _act(_action):
            age += 1
            add_reward(1)
            if age == 2 and name == "Hero1":
                var child = get_script().new()
                child.behavior_name = "hero"
                add_sibling(child)
                queue_free()
        """,
        count=2,
    )
    blocks = play(start(scene), 4)
    assert rows(blocks[2:3]) == [("truncated", [1], 1), ("decide", [2], 1), ("decide", [0], 0)]
    assert blocks[2].ids[0] == blocks[1].ids[1]
    assert blocks[3].ids.tolist() == blocks[2].deciding_ids.tolist()


def test_moving_an_agent_to_another_parent_keeps_its_episode(project, start):
    script = f"""{COUNTER}
    func _act(_action):
        decisions += 1
        reparent(get_tree().root if decisions % 2 else get_tree().current_scene)
    """
    seen = rows(play(start(project.agents(script)), 4))
    assert seen == [("decide", [1, step], 0) for step in range(4)]


def test_mixed_actions_masks_and_bytes_cross_the_wire(project, start):
    scene = project.agents("""
        var last = PackedByteArray([0, 0, 0])
        func _declare_actions(actions):
            actions.discrete(&"déplacer", 3)
            actions.continuous(&"aim", 2)
            actions.discrete(&"fire", 2)
        func _mask_actions(mask):
            mask.forbid(&"déplacer", 0)
            mask.forbid(&"fire", 1)
        func _act(a):
            last = PackedByteArray([a.choice(&"déplacer"), a.vector2(&"aim").y * 200, 255])
        func _observe():
            return last
    """)
    engine = start(scene)
    (block,) = engine.frame()
    assert str(block.spec) == (
        "observes observe (3, bytes) and does "
        "déplacer (discrete, 3), aim (continuous, 2), fire (discrete, 2)"
    )
    assert block.masks.tolist() == [[0, 1, 1, 1, 0]]
    engine.act([np.array([[2, -1, 0.5, 0]], "f4")])
    assert engine.frame()[0].observations[0].tolist() == [[2, 100, 255]]


def test_behaviors_keep_their_own_periods(project, start):
    script = project.agent_script("func _observe():\n    return [Engine.get_physics_frames()]")
    scene = project.scene(
        ("Main", "Node", {}),
        ("A", "Node", {"script": script, "behavior_name": "quick", "decision_period": 2}),
        ("B", "Node", {"script": script, "behavior_name": "slow", "decision_period": 5}),
    )
    blocks = play(start(scene), 20)
    for name, period in {"quick": 2, "slow": 5}.items():
        ticks = [block.observations[0][0, 0] for block in blocks if block.spec.name == name]
        assert set(np.diff(ticks)) == {period}


def test_a_seeded_reset_repeats_a_run(start):
    engine = start("ball_chase", arenas=3)

    def run(seed):
        engine.reset({"seed": seed})
        return rows(play(engine, 60, action=0.7)), engine.tally()

    assert run(5) == run(5) != run(6)


def test_a_reward_from_another_agents_action_arrives(project, start):
    script = """
        func _act(_action):
            for other in get_parent().get_children():
                other.add_reward(1)
    """
    assert play(start(project.agents(script, count=3)), 2)[1].rewards.tolist() == [3, 3, 3]


@pytest.mark.parametrize("limit", [0, 8])
def test_the_step_reward_may_end_the_episode(project, start, limit):
    script = f"{COUNTER}\n    func _step_reward():\n        end_episode()\n        return -1"
    scene = project.agents(script, max_episode_ticks=limit)
    assert rows(play(start(scene), 2))[1] == ("terminated", [1, 0], -1)
