@tool
@icon("../icons/sensor.svg")
@abstract class_name RLSensor
extends Node
## The base of sensors that have no position.
##
## Put one below an [RLAgent] or beside it, and the agent observes it under the node's name. For a
## sensor of your own, extend this class and override [method read].

const _Checkup := preload("checkup.gd")

## The agent that observes this sensor, or null.
var agent: RLAgent

var _checkup: _Checkup


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and Engine.is_editor_hint():
		_checkup = _Checkup.new()
		set_process_internal(true)
	elif what == NOTIFICATION_READY:
		_Checkup.report_soon(self)
	elif what == NOTIFICATION_INTERNAL_PROCESS and _checkup:
		_checkup.watch(self)


func _get_configuration_warnings() -> PackedStringArray:
	return _Checkup.warnings(self)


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
