extends RefCounted
## Steps to one goal from each cell, found breadth-first and only as far out as is asked for.

## Both are above every real distance.
const UNSEEN := 1 << 30
const WALL := UNSEEN + 1

var distances: PackedInt32Array
## Every cell this near to the goal has its distance.
var radius := 0
## The cells at that distance. Empty once all that can be reached has been.
var frontier: PackedInt32Array

var _stride: int


## `blank` has UNSEEN or WALL for each cell, and walls all round its edge.
func _init(blank: PackedInt32Array, stride: int, goal: int) -> void:
	distances = blank.duplicate()
	distances[goal] = 0
	frontier = [goal]
	_stride = stride


## Whether all is known up to `margin` steps further from the goal than the cell.
func covers(cell: int, margin: int) -> bool:
	return distances[cell] + margin <= radius or frontier.is_empty()


## Searches until it covers the cell, or until Time.get_ticks_usec() is past the deadline.
func cover(cell: int, margin: int, deadline := 1 << 62) -> bool:
	var known := distances
	var stride := _stride
	while known[cell] + margin > radius and frontier:
		if Time.get_ticks_usec() > deadline:
			return false
		var distance := radius + 1
		var next := PackedInt32Array()
		for from in frontier:
			if known[from - 1] == UNSEEN:
				known[from - 1] = distance
				next.append(from - 1)
			if known[from + 1] == UNSEEN:
				known[from + 1] = distance
				next.append(from + 1)
			if known[from - stride] == UNSEEN:
				known[from - stride] = distance
				next.append(from - stride)
			if known[from + stride] == UNSEEN:
				known[from + stride] = distance
				next.append(from + stride)
		frontier = next
		radius = distance
	return true
