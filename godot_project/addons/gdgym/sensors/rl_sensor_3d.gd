@tool
@icon("../icons/sensor_3d.svg")
@abstract class_name RLSensor3D
extends Node3D
## The base of 3D sensors.
##
## Put one below an [RLAgent] or beside it, and the agent observes it under the node's name. For a
## sensor of your own, extend this class and override [method read].

const _Checkup := preload("checkup.gd")
const _Sketch := preload("sketch.gd")
const _Space := preload("space.gd")

## The agent that observes this sensor, or null.
var agent: RLAgent

# Godot does not pass a transform down through a plain node, such as an agent.
var _anchor: Node3D
var _checkup: _Checkup
var _sketch: _Sketch


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		var above := _Space.nearest(get_parent(), "Node3D")
		_anchor = above if above != get_parent() else null
	elif what == NOTIFICATION_READY and Engine.is_editor_hint():
		_checkup = _Checkup.new()
		_sketch = _Sketch.new()
		set_process_internal(true)
	elif what == NOTIFICATION_READY:
		_Checkup.report_soon(self)
	elif what == NOTIFICATION_INTERNAL_PROCESS and _checkup:
		_checkup.watch(self)
		var frame := global_transform.affine_inverse() * get_pose().orthonormalized()
		_sketch.show_3d(self, frame * _get_outline())


func _get_configuration_warnings() -> PackedStringArray:
	return _Checkup.warnings(self)


## How far the sensor could see into another arena. [RLArenas] keeps copies at least this far apart.
func get_reach() -> float:
	return 0.0


## Where the sensor is in the world. It follows the nearest [Node3D] above it.
func get_pose() -> Transform3D:
	return _anchor.global_transform * global_transform if _anchor else global_transform


## Returns the current reading: a new [PackedFloat32Array], or [PackedByteArray] for an image, of
## the same length each time.
@abstract func read() -> Variant


## The dimensions of the reading, outermost first. Empty means a flat list.
func get_shape() -> PackedInt32Array:
	return []


## Override to forget the past. Called just before the first reading of each episode.
func _begin_episode() -> void:
	pass


## Override to say what is wrong with the settings, as words that follow the sensor's name. They
## are a warning in the editor and an error in the game.
func _get_problem() -> String:
	return ""


## Override to draw the sensor in the editor: both ends of each line, in the sensor's own frame.
func _get_outline() -> PackedVector3Array:
	return []
