"""Groups, labels and the side channel, in a real engine."""

import struct

import numpy as np
import pytest

from gdgym.bridge.messages import Message
from gdgym.errors import SceneError
from scenes import gdscript, play

DEFAULTS = {
    "_declare_actions": '(actions):\n\tactions.discrete(&"pick", 3)',
    "_begin_episode": "():\n\tsize = 3",
    "_observe_group": '(members, seen):\n\tseen.add(&"who", PackedFloat32Array(Array(members)))',
}


def groups(project, body="", count=1, **properties):
    source = "extends RLGroup\n" + gdscript(body)
    source += "".join(f"func {k}{v}\n" for k, v in DEFAULTS.items() if f"func {k}(" not in source)
    script = project.write(".gd", source)
    shared = {"script": script, "behavior_name": "hero", "decision_period": 1, "settle_ticks": 0}
    nodes = [(f"Hero{index}", "Node", shared | properties) for index in range(count)]
    return project.scene(("Main", "Node2D", {}), *nodes)


def test_members_have_their_own_rows_rewards_masks_and_labels(project, start):
    scene = groups(
        project,
        """
        var turn = 0
        func _choose_members():
            return [0, 2] if turn == 1 else []
        func _mask_group(members):
            var allowed = PackedByteArray()
            for member in members:
                allowed.append_array([1, 1, int(member != 2)])
            return allowed
        func _label_group(members, labels):
            labels.add(&"twice", PackedByteArray(Array(members).map(func(m): return 2 * m)))
        func _act_group(members, values):
            add_rewards(members, values)
            add_reward(10.0)
            turn = (turn + 1) % 3
            if turn == 0:
                end_episode()
        """,
    )
    engine, blocks = start(scene), []
    for actions in ([0, 1, 1], [2, 0], [1, 2, 0], [0, 0, 0]):
        blocks += engine.frame()
        engine.act([np.float32(actions)[:, None]])
    first, some, everyone, last = blocks
    assert first.masks.tolist() == [[1, 1, 1], [1, 1, 1], [1, 1, 0]]
    assert some.ids.tolist() == first.ids[[0, 2]].tolist()
    assert some.observations[0].ravel().tolist() == [0, 2]
    assert some.labels["twice"].ravel().tolist() == [0, 4]
    assert some.rewards.tolist() == [10, 11]
    assert everyone.rewards.tolist() == [12, 21, 10]  # The one that sat out was paid for two steps.
    assert (last.ended, last.deciding) == (3, 3) and last.terminated.all()
    assert last.rewards.tolist() == [11, 12, 10, 0, 0, 0]
    assert last.returns.tolist() == [33, 33, 31]
    tally = engine.tally()
    assert (tally.steps, tally.episodes, tally.return_sum) == (11, 3, 97)


def test_ids_stay_apart_as_groups_change_size(project, start):
    body = """
        func _begin_episode():
            size = randi_range(1, 9)
        func _act_group(_members, _values):
            if randf() < 0.3:
                truncate_episode()
    """
    running = set()
    for block in play(start(groups(project, body, count=4)), 200):
        running -= set(block.ids[: block.ended])
        assert len(set(block.deciding_ids)) == block.deciding and running <= set(block.deciding_ids)
        running = set(block.deciding_ids)
        assert block.ids.max() < 36


def test_every_member_of_a_freed_group_is_truncated(project, start):
    body = """
        var steps = 0
        func _choose_members():
            return [1] if steps else []
        func _act_group(_members, _values):
            steps += 1
            if name == "Hero0" and steps == 2:
                queue_free()
    """
    blocks = play(start(groups(project, body, count=2)), 4)
    (block,) = [block for block in blocks if block.ended]
    assert block.ids[:3].tolist() == blocks[0].ids[:3].tolist()
    assert block.ended == 3 and not block.terminated.any()


@pytest.mark.parametrize("whose", ["self", 'get_node("../Hero0")'])
def test_an_episode_may_end_while_groups_observe(project, start, whose):
    body = f"""
        var calls = 0
        func _choose_members():
            return [1]
        func _observe_group(members, seen):
            seen.add(&"who", PackedFloat32Array(Array(members)))
            calls += 1
            if name == "Hero1" and calls == 2:
                {whose}.end_episode()
            seen.add(&"again", PackedFloat32Array(Array(members)))
    """
    (block,) = [b for b in play(start(groups(project, body, count=2)), 4) if b.ended]
    assert [column[:3].ravel().tolist() for column in block.observations] == [[0, 1, 2]] * 2


def test_check_names_a_hook_that_a_group_never_calls(project, cli):
    body = "func _act(_action):\n    pass\nfunc _act_grup(_m, _v):\n    pass"
    warnings = " ".join(cli("check", groups(project, body), "--json").json["warnings"])
    assert "Use _act_group()" in warnings and "Did you mean _act_group()?" in warnings


REMEMBERS = """
    var cues = []
    var age = 0
    func _begin_episode():
        size = randi_range(20, 40)
        cues = range(size).map(func(_m): return randi() % 2)
        age = 0
    func _observe_group(members, seen):
        var shown = Array(members).map(func(m): return cues[m] * 2 - 1 if age == 0 else 0)
        seen.add(&"cue", PackedFloat32Array(shown))
    func _act_group(members, values):
        age += 1
        if age == 2:
            for m in members:
                add_rewards([m], [float(values[m] == cues[m])])
            end_episode()
"""


def test_each_member_has_its_own_memory_in_training_and_in_the_game(project, cli, tmp_path):
    scene = groups(project, REMEMBERS, count=4, members_per_tick=7)
    config = tmp_path / "config.toml"
    config.write_text("engines = 1\nsteps = 40000\nsample = false\n[network]\nmemory = 8\n")
    assert cli("train", scene, "--config", config, "--out", "run").code == 0
    score = cli("eval", scene, "--model", "run/hero.onnx", "--in-engine", "--steps", 2000, "--json")
    assert score.json["mean_return"] > 0.95 and score.json["episodes"] > 800


def test_a_heuristic_is_asked_for_each_member_over_several_ticks(project, cli):
    body = """
        var asked = {}
        func _begin_episode():
            size = 5
        func _heuristic(action):
            asked[Engine.get_physics_frames()] = true
            action.set_choice(&"pick", member % 3)
        func _act_group(_members, values):
            count(&"right", float(values == PackedFloat32Array([0, 1, 2, 0, 1])))
            count(&"ticks", asked.size())
            asked.clear()
    """
    scene = groups(project, body, members_per_tick=2, decision_period=8)
    assert cli("eval", scene, "--steps", 50, "--json").json["stats"] == {"right": 10, "ticks": 30}


OBSERVE = "var calls = 0\nfunc _observe_group(members, seen):\n    calls += 1\n    "
MISTAKES = {
    "nothing": (OBSERVE + "pass", "observes nothing"),
    "plain array": (OBSERVE + 'seen.add(&"a", [1, 2, 3])', 'observation "a" as a PackedFloat32'),
    "uneven": (OBSERVE + 'seen.add(&"a", PackedByteArray([1, 2, 3, 4]))', "not 3 equal rows"),
    "shape": (OBSERVE + 'seen.add(&"a", PackedByteArray([1, 2, 3]), [2])', "3 rows of shape"),
    "grows": (OBSERVE + 'seen.add(&"a", PackedByteArray(range(3 * calls)))', "changed the size"),
    "renamed": (OBSERVE + "seen.add(str(calls), PackedByteArray([1, 2, 3]))", "out of turn"),
    "nan": (OBSERVE + 'seen.add(&"a", PackedFloat32Array([1, NAN, 3]))', "NaN or an infinite"),
    "empty": ("func _begin_episode():\n    size = 0", "has size 0"),
    "stranger": ("func _choose_members():\n    return [1, 3]", "must choose its own members"),
    "twice": ("func _choose_members():\n    return [1, 1]", "each once"),
    "short mask": ("func _mask_group(_m):\n    return [1, 1, 1]", "3 zeros or ones a member"),
    "no choice": (
        "func _mask_group(_m):\n    return [1,1,1, 0,0,0, 1,1,1]",
        "forbids every choice",
    ),
    "reward": ("func _act_group(_m, _v):\n    add_rewards([3], [1.0])", "its own members"),
    "nan reward": ("func _act_group(_m, _v):\n    add_rewards([0], [NAN])", "reward that is NaN"),
}


@pytest.mark.parametrize(("body", "words"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_in_a_group_is_named(project, start, body, words):
    with pytest.raises(SceneError, match=words):
        play(start(groups(project, body)), 5)


def test_one_agent_has_labels_for_the_trainer_alone(project, start, cli):
    scene = project.agents(
        """
        var steps = 0
        func _add_training_labels(labels):
            RLStats.add(&"asked")
            labels.add(&"steps", PackedFloat32Array([steps, -steps]))
        func _act(_action):
            steps += 1
            if steps == 2:
                end_episode()
        """,
        settle_ticks=0,
    )
    labels = np.concatenate([block.labels["steps"] for block in play(start(scene), 3)])
    assert labels.tolist() == [[0, 0], [1, -1], [2, -2], [3, -3]]  # The idle action came between.
    assert cli("eval", scene, "--steps", 10, "--json").json["stats"] == {}


def test_messages_go_both_ways_and_belong_to_one_frame(project, start):
    engine = start(
        project.agents(
            """
            var heard = 0
            func _ready():
                RLMessages.listen(func(topic, content): heard = content.decode_s32(0) + len(topic))
            func _act(_action):
                if heard:
                    RLMessages.send("écho", PackedInt32Array([heard]).to_byte_array())
                heard = 0
            """
        )
    )
    assert engine.messages() == []
    engine.send(Message("çà", struct.pack("<i", 40)))
    play(engine, 1)
    assert engine.messages() == [Message("écho", struct.pack("<i", 42))]
    play(engine, 1)
    assert engine.messages() == []
