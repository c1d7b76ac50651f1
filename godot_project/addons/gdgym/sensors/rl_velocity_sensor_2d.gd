@tool
@icon("../icons/velocity_sensor_2d.svg")
class_name RLVelocitySensor2D
extends RLSensor2D
## Senses the velocity of what carries it, in the sensor's own frame.
##
## That is the nearest rigid or character body above it, or else the nearest [Node2D]. A node with
## no [code]velocity[/code] property is measured by how far it has moved since the last reading.

const _Motion := preload("motion.gd")

## The speed that reads as 1.
@export_range(1, 2000, 1, "or_greater", "suffix:px/s") var unit_speed := 300.0

var _motion: _Motion


func _enter_tree() -> void:
	_motion = _Motion.of_carrier(self, "2D")


## The velocity along each of the sensor's own axes.
func read() -> PackedFloat32Array:
	var velocity := _motion.velocity(unit_speed) * _Space.lift_pose(get_pose()).basis
	return [velocity.x, velocity.z]


func _begin_episode() -> void:
	_motion.restart()


func _get_problem() -> String:
	return _Motion.problem(unit_speed)


func _get_outline() -> PackedVector2Array:
	return _Space.flatten(
		_Sketch.arrow(Vector3.RIGHT * 48.0, 8.0) + _Sketch.arrow(Vector3.BACK * 24.0, 8.0)
	)
