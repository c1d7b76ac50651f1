@tool
@icon("../icons/grid_sensor_3d.svg")
class_name RLGridSensor3D
extends RLSensor3D
## Senses which cells of a grid around it hold a member of each of some groups.
##
## The reading has the shape [code][kinds, rows, columns][/code]. It sees only its own arena, and
## never the character that carries it.
## It lies in the sensor's XZ plane. The first row is the farthest ahead, along -Z, and the first
## column is the farthest left.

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
@export_range(0.1, 10, 0.1, "or_greater", "suffix:m") var cell_size := 1.0:
	set(value):
		cell_size = value
		_occupancy.cell_size = value
## How tall the cells are. They reach equally far above and below the sensor.
@export_range(0.1, 20, 0.1, "or_greater", "suffix:m") var height := 4.0:
	set(value):
		height = value
		_occupancy.height = value
## Members on these physics layers fill every cell that their shapes overlap, as walls should. That
## is much slower. Other members fill only the cell that their origin is in.
@export_flags_3d_physics var collision_mask := 0:
	set(value):
		collision_mask = value
		_occupancy.collision_mask = value

var _occupancy := _Occupancy.new(self)


func _init() -> void:
	_occupancy.kinds = kinds
	_occupancy.cells = cells
	_occupancy.cell_size = cell_size
	_occupancy.height = height


func _enter_tree() -> void:
	_occupancy.enter_tree()


## For each kind, its cells row by row.
func read() -> PackedFloat32Array:
	return _occupancy.read(get_pose().orthonormalized(), agent)


## Kinds, rows and columns.
func get_shape() -> PackedInt32Array:
	return _occupancy.shape()


func _get_problem() -> String:
	return _occupancy.problem()


func _get_outline() -> PackedVector3Array:
	var lines := _occupancy.outline()
	for side: Vector2 in [Vector2(-1, -1), Vector2(-1, 1), Vector2(1, -1), Vector2(1, 1)]:
		var corner := _Space.lift(side * Vector2(cells) * cell_size / 2.0)
		var rise := Vector3.UP * height / 2.0
		lines.append_array([corner - rise, corner + rise])
	return lines
