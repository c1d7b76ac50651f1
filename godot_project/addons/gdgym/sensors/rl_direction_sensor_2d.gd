@tool
@icon("../icons/direction_sensor_2d.svg")
class_name RLDirectionSensor2D
extends RLSensor2D
## Senses where a node is: the unit vector to it, in the sensor's own frame, then its distance.
##
## All three numbers are 0 while there is no target.

## The node to point at.
@export var target: Node2D
## The distance that reads as 1.
@export_range(1, 5000, 1, "or_greater", "suffix:px") var unit_distance := 1000.0


## The unit vector to the target, then its distance.
func read() -> PackedFloat32Array:
	if not is_instance_valid(target):
		return [0.0, 0.0, 0.0]
	var pose := get_pose()
	var offset := target.global_position - pose.origin
	var direction := pose.basis_xform_inv(offset).normalized()
	return [direction.x, direction.y, offset.length() / unit_distance]


func _get_problem() -> String:
	return "" if unit_distance > 0.0 else "needs a Unit Distance of more than 0."


func _get_outline() -> PackedVector2Array:
	if not (is_instance_valid(target) and target.is_inside_tree()):
		return []
	var tip := target.global_position * get_pose().orthonormalized()
	return _Space.flatten(_Sketch.arrow(_Space.lift(tip), 12.0))
