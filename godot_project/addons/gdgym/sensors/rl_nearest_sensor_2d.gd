@tool
@icon("../icons/nearest_sensor_2d.svg")
class_name RLNearestSensor2D
extends RLSensor2D
## Senses the nearest members of a group, nearest first.
##
## Each reads as 1, then its offset in the sensor's frame over [member reach], then perhaps its
## velocity. Zeros fill the places left over. It sees only its own arena, and never the character
## that carries it.

const _Neighbours := preload("neighbours.gd")

## The group whose members are sensed.
@export var group := &"":
	set(value):
		group = value
		_neighbours.group = value
## How many members a reading has room for.
@export_range(1, 32, 1, "or_greater") var count := 3:
	set(value):
		count = maxi(value, 1)
		_neighbours.count = count
## How far it sees. 0 means no limit, and offsets are then not scaled.
@export_range(0, 2000, 1, "or_greater", "suffix:px") var reach := 500.0:
	set(value):
		reach = value
		_neighbours.reach = value
## Adds each member's own velocity, in the sensor's frame, over [member unit_speed].
@export var include_velocity := false:
	set(value):
		include_velocity = value
		_neighbours.include_velocity = value
## The speed that reads as 1.
@export_range(1, 2000, 1, "or_greater", "suffix:px/s") var unit_speed := 300.0:
	set(value):
		unit_speed = value
		_neighbours.unit_speed = value

var _neighbours := _Neighbours.new(self)


func _init() -> void:
	_neighbours.count = count
	_neighbours.reach = reach
	_neighbours.unit_speed = unit_speed


func _enter_tree() -> void:
	_neighbours.enter_tree()


## The numbers of each neighbour in turn, nearest first.
func read() -> PackedFloat32Array:
	return _neighbours.read(_Space.lift_pose(get_pose()), agent)


func _begin_episode() -> void:
	_neighbours.begin_episode()


func _get_problem() -> String:
	return _neighbours.problem()


func _get_outline() -> PackedVector2Array:
	return _Space.flatten(
		_Sketch.circle(Vector3.RIGHT * (reach if reach > 0.0 else 16.0), Vector3.UP)
	)
