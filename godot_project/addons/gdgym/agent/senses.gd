@tool
extends RefCounted
## Finds an agent's sensors. It calls nothing on the nodes' scripts, so it works in the editor too.


## The sensors that an agent observes, in order.
static func of(agent: Node) -> Array[Node]:
	var sensors: Array[Node] = []
	var character := agent.get_parent()
	_gather(character if _count_agents(character) == 1 else agent, agent, sensors)
	return sensors


static func is_sensor(node: Node) -> bool:
	return node is RLSensor or node is RLSensor2D or node is RLSensor3D


## The name of a sensor's observation.
static func name_of(sensor: Node) -> String:
	return String(sensor.name).to_snake_case()


# Another agent's character, with all its sensors, is skipped.
static func _gather(under: Node, agent: Node, sensors: Array[Node]) -> void:
	for child in under.get_children():
		if child != agent and (child is RLAgent or _count_agents(child) > 0):
			continue
		if is_sensor(child):
			sensors.append(child)
		_gather(child, agent, sensors)


# Stops at two: a crowd under one parent would otherwise be counted once for each member.
static func _count_agents(parent: Node) -> int:
	var found := 0
	for i in parent.get_child_count():
		found += int(parent.get_child(i) is RLAgent)
		if found == 2:
			break
	return found
