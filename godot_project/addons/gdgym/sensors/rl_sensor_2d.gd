@tool
@abstract class_name RLSensor2D
extends Node2D
## The base of 2D sensors. Put one below an [RLAgent] or beside it, and the agent observes it under
## the node's name.

# Godot does not pass a transform down through a plain node, such as an agent.
var _anchor: Node2D


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		var above := get_parent()
		while above and not above is Node2D:
			above = above.get_parent()
		_anchor = above if above != get_parent() else null


## Returns the current reading, in a new array of the same length each time.
@abstract func read() -> PackedFloat32Array


## How far the sensor sees. [RLArenas] keeps copies at least this far apart.
func get_reach() -> float:
	return 0.0


## Where the sensor is in the world. It follows the nearest [Node2D] above it.
func get_pose() -> Transform2D:
	return _anchor.global_transform * global_transform if _anchor else global_transform
