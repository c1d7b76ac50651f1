"""What `gdgym check` finds by playing a scene more than once."""

import pytest

WALKER = """
    var place = Vector2.ZERO
    func _declare_actions(actions):
        actions.continuous(&"move", 2)
        actions.discrete(&"wave", 2)
    func _begin_episode():
        place = Vector2(START, 0)
    func _observe():
        return [place]
    func _act(action):
        add_reward(0.1)
"""


def warnings(project, cli, acts, start="randf()"):
    script = WALKER.replace("START", start) + "".join(f"        {line}\n" for line in acts)
    scene = project.agents(script, decision_period=1, max_episode_ticks=20)
    return cli("check", scene, "--json").json["warnings"]


MOVES = 'place += action.vector2(&"move")'
WAVES = 'add_reward(action.choice(&"wave"))'


@pytest.mark.parametrize(
    ("acts", "idle"),
    [
        ([MOVES, WAVES], []),
        ([MOVES], ['the action "wave"']),
        (['place.x += action.vector2(&"move").x', WAVES], ['value 2 of the action "move"']),
    ],
)
def test_an_action_with_no_effect_is_named(project, cli, acts, idle):
    found = [text.partition(" had no effect")[0] for text in warnings(project, cli, acts)]
    assert found == [f'"hero": {name}' for name in idle]


def test_a_lone_agent_is_pointed_to_arenas(project, cli):
    assert "RLArenas" in cli("check", project.agents()).out
    assert cli("check", project.agents(count=8), "--json").json["tips"] == []


def test_a_scene_that_ignores_the_seed_is_found(project, cli):
    (found,) = warnings(project, cli, [MOVES, WAVES], "RandomNumberGenerator.new().randf()")
    assert 'differed in the observation "observe" at decision 1,' in found
