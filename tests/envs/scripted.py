"""A scene whose episodes can be worked out by hand."""

import psutil

# An agent observes [its number, its episode, its decisions in that episode], and each decision
# earns its action's value. The parameter `cast` has a letter for each agent. N never ends.
# After two decisions, E ends early enough to restart in time, L ends too late for that, T times
# out, F is freed, R is replaced, S spawns another, and X makes a mistake. O is of another
# behaviour, and so is W, which decides half as often.
AGENT = """
    extends RLAgent
    var number := 0
    var kind := ""
    var episode := 0
    var steps := 0
    func _declare_actions(actions):
        actions.discrete(&"value", 4)
    func _mask_actions(mask):
        mask.forbid(&"value", 0 if steps == 0 else 3)
    func _begin_episode():
        episode += 1
        steps = 0
    func _observe():
        return [number, episode, steps]
    func _act(action):
        steps += 1
        add_reward(action.choice(&"value"))
        if steps == 2:
            match kind:
                "E": end_episode()
                "F": queue_free()
                "S": get_parent().spawn("N")
                "X": add_reward(NAN)
                "R":
                    get_parent().spawn("R")
                    queue_free()
    func _step_reward():
        if kind == "L" and steps == 2:
            end_episode()
        return 0.0
"""
MAIN = """
    extends Node2D
    var spawned := 0
    func _ready():
        for kind in RLParams.get_string("cast", "N"):
            spawn(kind)
    func spawn(kind):
        var agent = preload("%s").new()
        agent.behavior_name = "other" if kind in "OW" else "hero"
        agent.decision_period = 16 if kind == "W" else 8
        agent.max_episode_ticks = 16 if kind == "T" else 0
        agent.kind = kind
        agent.number = spawned
        spawned += 1
        add_child(agent)
"""


def scripted_scene(project):
    return project.built(MAIN % project.script(AGENT).name)


def engines_running():
    return sum("godot" in child.name().lower() for child in psutil.Process().children(True))
