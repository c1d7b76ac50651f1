@tool
@icon("../icons/grid_sensor_2d.svg")
class_name RLGridSensor2D
extends RLSensor2D
## Senses which cells of a grid around it hold a member of each of some groups.
##
## The reading has the shape [code][kinds, rows, columns][/code]. It sees only its own arena, and
## never the character that carries it.
## Rows go along the sensor's y axis, and columns along its x axis.

const _Occupancy := preload("occupancy.gd")

## The groups to sense. Each has a channel, with 1 in the cells that hold a member.
@export var kinds: Array[StringName] = []:
	set(value):
		kinds = value
		_occupancy.kinds = value
## How many columns and rows there are.
@export var cells := Vector2i(9, 9):
	set(value):
		cells = value.maxi(1)
		_occupancy.cells = cells
## The length of a cell's side.
@export_range(1, 256, 1, "or_greater", "suffix:px") var cell_size := 32.0:
	set(value):
		cell_size = value
		_occupancy.cell_size = value
## Members on these physics layers fill every cell that their shapes overlap, as walls should. That
## is much slower. Other members fill only the cell that their origin is in.
@export_flags_2d_physics var collision_mask := 0:
	set(value):
		collision_mask = value
		_occupancy.collision_mask = value

var _occupancy := _Occupancy.new(self)


func _init() -> void:
	_occupancy.kinds = kinds
	_occupancy.cells = cells
	_occupancy.cell_size = cell_size


func _enter_tree() -> void:
	_occupancy.enter_tree()


## For each kind, its cells row by row.
func read() -> PackedFloat32Array:
	return _occupancy.read(_Space.lift_pose(get_pose()), agent)


## Kinds, rows and columns.
func get_shape() -> PackedInt32Array:
	return _occupancy.shape()


func _get_problem() -> String:
	return _occupancy.problem()


func _get_outline() -> PackedVector2Array:
	return _Space.flatten(_occupancy.outline())
