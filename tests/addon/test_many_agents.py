"""Turns, teams, staggering and frozen agents."""

import numpy as np

from scenes import play


def test_an_agent_decides_only_on_request_and_keeps_the_reward_between(project, start):
    scene = project.agents(
        """
        var tick = 0
        func _observe():
            return [tick]
        func _physics_process(_delta):
            tick += 1
            add_reward(1)
            if tick in [5, 6, 20]:
                request_decision()
                request_decision()
            if tick == 30:
                request_decision()  # Belongs to the episode that ends next.
                end_episode()
            if tick == 40:
                request_decision()
        """,
        decision_period=0,
    )
    blocks = play(start(scene), 4)
    assert [b.observations[0][:, 0].tolist() for b in blocks] == [[5], [6], [20], [30, 40]]
    assert [b.rewards.tolist() for b in blocks] == [[0], [1], [14], [10, 0]]


def test_a_periodic_agent_can_ask_for_an_extra_decision(project, start):
    scene = project.agents(
        """
        var tick = 0
        func _observe():
            return [tick]
        func _physics_process(_delta):
            tick += 1
            if tick == 11:
                request_decision()
        """,
        settle_ticks=0,
    )
    assert [b.observations[0].item() for b in play(start(scene), 4)] == [0, 8, 11, 16]


def test_staggered_agents_take_turns_in_training(project, start):
    blocks = play(start(project.agents(count=8, decision_period=4, stagger=1)), 12)
    assert {block.deciding for block in blocks} == {2}
    assert np.bincount(np.concatenate([block.ids for block in blocks])).tolist() == [3] * 8


TEAM_GAME = """
    extends Node2D
    var team = RLTeam.new()
    var resets = 0
    class Member extends RLAgent:
        var acts = 0
        func _declare_actions(actions):
            actions.discrete(&"go", 2)
        func _begin_episode():
            acts = 0
        func _observe():
            return [get_parent().resets]
        func _act(_action):
            acts += 1
            if name == "A" and acts == 2 and get_parent().resets == 1:
                get_parent().team.add_reward(5)
                get_parent().team.end_episode()
    func _ready():
        add_child(team)
        team.episode_beginning.connect(func(): resets += 1)
        for entry in [["A", 0], ["B", 24], ["Gone", 0]]:
            var member = Member.new()
            member.name = entry[0]
            member.max_episode_ticks = entry[1]
            member.settle_ticks = 0
            add_child(member)
            team.add_member(member)
        $Gone.free()
"""


def test_a_team_shares_a_reward_an_end_and_a_time_out(project, start):
    blocks = play(start(project.built(TEAM_GAME)), 6)
    assert [block.ended for block in blocks] == [0, 0, 2, 0, 0, 2]
    assert blocks[2].rewards.tolist() == [5, 5, 0, 0]
    assert blocks[2].terminated.all() and not blocks[5].terminated.any()
    resets = [block.deciding_observations[0][:, 0].tolist() for block in blocks]
    assert resets == [[1, 1]] * 2 + [[2, 2]] * 3 + [[3, 3]]


def test_a_heuristic_never_takes_a_masked_action(project, cli):
    scene = project.agents("""
        func _declare_actions(actions):
            actions.discrete(&"go", 3)
        func _mask_actions(mask):
            mask.forbid(&"go", 0)
        func _act(action):
            count(str(action.choice(&"go")))
    """)
    assert cli("eval", scene, "--steps", 10, "--json").json["stats"] == {"1": 10}


def test_a_frozen_model_and_a_heuristic_play_beside_the_trained(start):
    engine = start("tag_3d", arenas=2, params={"runners": "straight"})
    assert {block.spec.name for block in play(engine, 50)} == {"chaser"}
    assert engine.tally().agents == {"chaser": 4}
    engine = start("tag_3d", arenas=2, served={"runner": 8})
    assert {block.spec.name for block in play(engine, 200)} == {"runner"}
    assert engine.tally().stats["catches"] > 15  # Only the shipped chasers would catch so many.


def test_an_end_brought_about_by_anothers_restart_is_reported(project, start):
    scene = project.agents(
        """
        var episodes = 0
        func _observe():
            return [episodes]
        func _begin_episode():
            episodes += 1
            if name == "Hero0" and episodes == 2:
                $"../Hero1".add_reward(7)
                $"../Hero1".end_episode()
        func _act(_action):
            if name == "Hero0" and episodes == 1:
                end_episode()
        """,
        count=2,
        settle_ticks=0,
    )
    blocks = play(start(scene), 3)
    assert [block.ids.tolist() for block in blocks] == [[0, 1], [0, 0], [1, 0, 1]]
    assert blocks[2].rewards[0] == 7 and blocks[2].observations[0][:, 0].tolist() == [1, 2, 2]


def test_a_game_that_ends_before_an_agents_first_turn_cancels_that_turn(project, start):
    scene = project.agents(
        """
        var tick = 0
        func _observe():
            return [tick]
        func _physics_process(_delta):
            tick += 1
            if tick in [10, 20]:
                request_decision()
            if tick == 10:
                end_episode()
        """,
        decision_period=0,
    )
    assert play(start(scene), 1)[0].observations[0].item() == 20
