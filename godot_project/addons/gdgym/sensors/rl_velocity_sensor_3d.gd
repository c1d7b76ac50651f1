@tool
@icon("../icons/velocity_sensor_3d.svg")
class_name RLVelocitySensor3D
extends RLSensor3D
## Senses the velocity of what carries it, in the sensor's own frame.
##
## That is the nearest rigid or character body above it, or else the nearest [Node3D]. A node with
## no [code]velocity[/code] property is measured by how far it has moved since the last reading.

const _Motion := preload("motion.gd")

## The speed that reads as 1.
@export_range(0.1, 100, 0.1, "or_greater", "suffix:m/s") var unit_speed := 5.0

var _motion: _Motion


func _enter_tree() -> void:
	_motion = _Motion.of_carrier(self, "3D")


## The velocity along each of the sensor's own axes.
func read() -> PackedFloat32Array:
	var velocity := _motion.velocity(unit_speed) * get_pose().orthonormalized().basis
	return [velocity.x, velocity.y, velocity.z]


func _begin_episode() -> void:
	_motion.restart()


func _get_problem() -> String:
	return _Motion.problem(unit_speed)


func _get_outline() -> PackedVector3Array:
	return (
		_Sketch.arrow(Vector3.FORWARD * 1.5, 0.2)
		+ _Sketch.arrow(Vector3.RIGHT * 0.75, 0.2)
		+ _Sketch.arrow(Vector3.UP * 0.75, 0.2)
	)
