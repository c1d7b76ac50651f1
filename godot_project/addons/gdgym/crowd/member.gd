extends RefCounted
## What a crowd knows of one of the game's nodes. It outlives the board that its unit is on.

const Unit := preload("unit.gd")

var node: Node2D
var unit: Unit
## The ends of its glide, in the tile map's local coordinates.
var from: Vector2
var to: Vector2
## The place that it was sent to.
var wish: Vector2i
## The cell that it was given for that, or Unit.NONE. Its unit takes it up once there is a map.
var goal := Unit.NONE
## Whether it has yet to be announced as arrived.
var travelling := false

# The game's latest order, and the frames in which it came.
var _order := Vector2i.MAX
var _process_frame := 0
var _physics_frame := 0


## Notes an order. True if it only keeps up the last one, as from _process() or _physics_process().
func repeats_order(place: Vector2i) -> bool:
	var process_frame := Engine.get_process_frames()
	var physics_frame := Engine.get_physics_frames()
	var unbroken := process_frame - _process_frame <= 1 or physics_frame - _physics_frame <= 1
	var repeats := unbroken and place == _order
	_order = place
	_process_frame = process_frame
	_physics_frame = physics_frame
	return repeats


func is_arriving() -> bool:
	return travelling and unit.cell == goal and unit.goal == goal
