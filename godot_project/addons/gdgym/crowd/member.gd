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


func is_arriving() -> bool:
	return travelling and unit.cell == goal and unit.goal == goal
