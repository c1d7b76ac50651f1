@tool
extends RefCounted
## One look at a scene, for the mistakes that can be seen without running it.
##
## A missing node is no mistake if code or an outer scene may add it, so those rules keep quiet
## when in doubt. The game still reports whatever is missing when it runs.

const Actor := preload("../../agent/actor.gd")
const GdgymModelDriver := preload("../../drivers/gdgym_model_driver.gd")
const Hooks := preload("hooks.gd")
const OwnCode := preload("../../agent/own_code.gd")
const Senses := preload("../../agent/senses.gd")
const Space := preload("../../sensors/space.gd")
const Usage := preload("usage.gd")

var _root: Node
var _usage: Usage
var _nodes: Array[Node] = []
var _has_agent := false
var _observed: Dictionary[Node, bool] = {}
# The text of the developer's scripts in the scene, without comment lines.
var _code := ""


func _init(root: Node, usage: Usage) -> void:
	_root = root
	_usage = usage
	var scripts: Dictionary[Script, bool] = {}
	for node: Node in [root] + root.find_children("*", "", true, false):
		if node.get_script() == null:
			continue
		for script in OwnCode.scripts_of(node):
			scripts[script] = true
		if node is RLAgent or node is RLTeam or node is RLArenas or Senses.is_sensor(node):
			_nodes.append(node)
		if node is RLAgent:
			_has_agent = true
			for sensor in Senses.of(node):
				_observed[sensor] = true
	if _nodes:
		for script in scripts:
			_code += script.source_code + "\n"
		_code = RegEx.create_from_string(r"(?m)^\s*#.*").sub(_code, "", true)


## The text to show on each node, by instance id. A node that the Scene dock does not list, being
## inside an instance or an arena, has its text on the nearest one that it does.
func warnings() -> Dictionary[int, String]:
	var texts: Dictionary[int, String] = {}
	for node in _nodes:
		var shown := node
		while shown != _root and not _is_listed(shown):
			shown = shown.get_parent()
		var subject := "This node" if shown == node else '"%s"' % shown.get_path_to(node)
		var id := shown.get_instance_id()
		for problem in _problems(node):
			var line := "•  %s %s" % [subject, problem]
			texts[id] = texts[id] + "\n" + line if texts.has(id) else line
	return texts


func _is_listed(node: Node) -> bool:
	return node.owner == _root or (node.owner != null and _root.is_editable_instance(node.owner))


func _problems(node: Node) -> PackedStringArray:
	if node is RLAgent:
		return _of_script(node) + _of_senses(node) + _of_model(node)
	if node is RLTeam:
		return _of_team(node)
	if node is RLArenas:
		return _of_arenas(node)
	if _has_agent and not _observed.has(node) and not ".read" in _code and not _may_grow(node):
		return ["is observed by no agent. Put it below an agent, or beside its parent's only one."]
	return []


func _of_script(agent: Node) -> PackedStringArray:
	if OwnCode.scripts_of(agent):
		return Hooks.problems(agent, _code)
	if "set_script" in _code or _is_part(agent):
		return []
	return ["has no script of its own. Right-click it and choose Extend Script."]


func _of_senses(agent: Node) -> PackedStringArray:
	var sensors := Senses.of(agent)
	if agent is RLGroup:
		if sensors.any(agent.is_ancestor_of) or agent.get(&"stacked_observations") > 1:
			return ["is a group, which has no sensors or stacking. Use _observe_group()."]
		return []
	var names := sensors.map(Senses.name_of)
	for observation: String in names:
		if names.count(observation) > 1 or observation == "observe":
			return ['has two observations named "%s". Rename one.' % observation]
	if sensors or OwnCode.methods_of(agent).has("_observe") or agent == _root or _may_grow(agent):
		return []
	if _usage.has_code(r"Sensor\w*\.new\("):
		return []
	return ["observes nothing. Add a sensor node, or override _observe()."]


func _of_model(agent: Node) -> PackedStringArray:
	var model := agent.get(&"model") as RLModel
	if model and not model.is_loaded():
		return ["has a model that cannot be loaded. The Output panel says why."]
	if model == null or not model.metadata.has(GdgymModelDriver.METADATA_KEY):
		return []
	var trained := GdgymModelDriver.new(model).behavior
	var behavior := Actor.behavior_of(agent)
	if trained.is_empty():
		return ["has a model that is damaged, or comes from a newer gdgym."]
	if trained == behavior or "behavior_name" in _code:
		return []
	var text := 'has the behavior "%s", but its model was trained for "%s". Change one of them.'
	return [text % [behavior, trained]]


func _of_team(team: Node) -> PackedStringArray:
	var members: Variant = team.get(&"members")
	if members is Array and members.any(func(member: Variant) -> bool: return member != null):
		return []
	if team == _root or "members" in _code or _is_part(team) or _usage.has_code(r"add_member\b"):
		return []
	return ["has no members. Add its agents to Members, or call add_member()."]


func _of_arenas(arenas: Node) -> PackedStringArray:
	var copies := arenas.get_children().filter(
		func(child: Node) -> bool: return child.has_meta(Space.ARENA)
	)
	if copies.is_empty() or _code_adds_nodes():
		return []
	if _nodes.any(func(node: Node) -> bool: return node is RLAgent and arenas.is_ancestor_of(node)):
		return []
	return ["has an arena with no agent. Add an RLAgent to the arena's scene."]


func _may_grow(node: Node) -> bool:
	return _code_adds_nodes() or _is_part(node)


func _code_adds_nodes() -> bool:
	return "add_child" in _code or "add_sibling" in _code or "reparent" in _code


# A part is judged in the scene that holds it. Nothing outside can add to an arena's copy.
func _is_part(node: Node) -> bool:
	return Space.arena_of(node) == null and _usage.is_instanced(_root.scene_file_path)
