@tool
extends RefCounted
## Finds where in the scene files each behaviour's model belongs.
##
## It follows instanced scenes, and scenes that a node exports or preloads, as [RLArenas] does.

const Actor := preload("../../agent/actor.gd")

# A slot is [scene file, path of an agent in it]. For each agent, the slots through which it can be
# given a model, from the scene that defines it outwards.
var _slots: Array[Array] = []
# For each slot, the behaviours of the agents that it reaches. "" stands for an untrainable one.
var _reached: Dictionary[Array, Dictionary] = {}
var _visited: Array[PackedScene] = []


## For each scene file, the behaviour of each agent to be set there, by its node path.
func find(scene: String) -> Dictionary[String, Dictionary]:
	_visit_value(load(scene))
	var found: Dictionary[String, Dictionary] = {}
	for slots in _slots:
		for slot: Array in slots:
			# A character that plays several parts has each set by the scene that casts it.
			if _reached[slot].size() == 1:
				found.get_or_add(slot[0], {})[slot[1]] = _reached[slot].keys()[0]
				break
	return found


func _visit_value(value: Variant) -> void:
	if value is Array or value is Dictionary:
		for item: Variant in value if value is Array else value.values():
			_visit_value(item)
	elif value is PackedScene and value not in _visited and value.can_instantiate():
		_visited.append(value)
		var root: Node = value.instantiate()
		if root:
			_visit_node(root)
			root.free()


func _visit_node(node: Node) -> void:
	if node is RLAgent:
		_add_agent(node)
	var script: Script = node.get_script()
	if script:
		for property in script.get_script_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE:
				_visit_value(node.get(property.name))
	while script:
		_visit_value(script.get_script_constant_map())
		script = script.get_base_script()
	for child in node.get_children():
		_visit_node(child)


func _add_agent(agent: RLAgent) -> void:
	var slots := []
	var root: Node = agent if agent.scene_file_path else agent.owner
	while root:
		var slot := [root.scene_file_path, root.get_path_to(agent)]
		# An imported or built-in scene cannot be saved.
		if slot[0].get_extension() in ["tscn", "scn"]:
			if _sets_model(load(slot[0]).get_state(), slot[1]):
				slots.clear()  # It would override the scenes inside it.
			slots.append(slot)
		root = root.owner
	for slot: Array in slots:
		_reached.get_or_add(slot, {})[Actor.behavior_of(agent) if agent.trainable else ""] = true
	if agent.trainable:
		_slots.append(slots)


func _sets_model(state: SceneState, path: NodePath) -> bool:
	if state == null:
		return false
	for node in state.get_node_count():
		if str(state.get_node_path(node)).trim_prefix("./") == str(path):
			for property in state.get_node_property_count(node):
				if state.get_node_property_name(node, property) == &"model":
					return true
	return _sets_model(state.get_base_scene_state(), path)
