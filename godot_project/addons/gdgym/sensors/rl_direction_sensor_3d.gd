@tool
@icon("../icons/direction_sensor_3d.svg")
class_name RLDirectionSensor3D
extends RLSensor3D
## Senses where a node is: the unit vector to it, in the sensor's own frame, then its distance.
##
## All four numbers are 0 while there is no target.

## The node to point at.
@export var target: Node3D
## The distance that reads as 1.
@export_range(0.1, 200, 0.1, "or_greater", "suffix:m") var unit_distance := 20.0


## The unit vector to the target, then its distance.
func read() -> PackedFloat32Array:
	if not (is_instance_valid(target) and target.is_inside_tree()):
		return [0.0, 0.0, 0.0, 0.0]
	var offset := target.global_position * get_pose().orthonormalized()
	var direction := offset.normalized()
	return [direction.x, direction.y, direction.z, offset.length() / unit_distance]


func _get_problem() -> String:
	return "" if unit_distance > 0.0 else "needs a Unit Distance of more than 0."


func _get_outline() -> PackedVector3Array:
	if not (is_instance_valid(target) and target.is_inside_tree()):
		return []
	return _Sketch.arrow(target.global_position * get_pose().orthonormalized(), 0.3)
