@tool
extends RefCounted
## Tells the developer about a sensor's wrong settings, in the editor and in the game.

const Problem := preload("../agent/problem.gd")

var _shown := ""


static func warnings(sensor: Node) -> PackedStringArray:
	var problem: String = sensor._get_problem()
	return ["This sensor " + problem] if problem else []


## Waits for the end of the frame, since the scripts above a sensor may still set it up.
static func report_soon(sensor: Node) -> void:
	_report.call_deferred(sensor.get_instance_id())


## Refreshes the editor's warning if it has changed.
func watch(sensor: Node) -> void:
	var problem: String = sensor._get_problem()
	if problem != _shown:
		_shown = problem
		sensor.update_configuration_warnings()


static func _report(id: int) -> void:
	var sensor: Node = instance_from_id(id)
	var problem: String = sensor._get_problem() if sensor else ""
	if problem:
		Problem.report(sensor, problem)
