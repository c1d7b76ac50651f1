extends RefCounted
## Spots two units in a corridor that can only pass by backing up to a junction.
##
## From Okumura, "Improving LaCAM for Scalable Eventually Optimal Multi-Agent Pathfinding", 2023.

const Board := preload("board.gd")
const DistanceMap := preload("distance_map.gd")
const Unit := preload("unit.gd")

## How far along a corridor it looks. This bounds the time of a step.
const MAX_CORRIDOR := 1024

var _board: Board
var _sides: PackedInt32Array
# One of the ways on that _exits() last counted.
var _onward := 0
# By a step along a corridor, as (from, to): how many more lead to a junction. Without it, each unit
# of a queue would walk the whole corridor.
var _to_junction: Dictionary[Vector2i, int] = {}


func _init(board: Board) -> void:
	_board = board
	_sides = board.offsets.slice(1)


## Call it before each step.
func forget() -> void:
	_to_junction.clear()


## The unit that should follow this one backwards, or null.
func partner_of(unit: Unit, wanted: int) -> Unit:
	var here := unit.cell
	var partner: Unit = null
	for side in _sides:
		var other := _board.occupants[here + side]
		if other == null or other.map == null:
			continue
		if other.cell == wanted:
			if other.target == Unit.NONE and _is_stuck(unit.map, other.map, here, wanted):
				partner = other
				break
		elif _is_stuck(other.map, unit.map, here, wanted):  # Going on would get in its way.
			partner = other
	if partner == null:
		return null
	var front := wanted
	var back := here
	for i in MAX_CORRIDOR:
		var count := _exits(front, back)
		if count != 1 or _onward == wanted:  # A ring has no junction.
			return partner if count > 1 else null
		front = back
		back = _onward
	return null


# Whether pushing along the corridor ends with the two still wanting to trade places.
func _is_stuck(pusher: DistanceMap, pushed: DistanceMap, back: int, front: int) -> bool:
	var distances := pusher.distances
	var ahead := pushed.distances[front]
	var both_go := ahead < pushed.distances[back] and distances[front] < distances[back]
	if both_go and distances[front] < ahead and ahead < DistanceMap.UNSEEN:
		return false  # Both go this way, and the one in front goes further.
	var walked: Array[Vector2i] = []
	for i in MAX_CORRIDOR:
		if distances[front] >= distances[back]:
			break
		walked.append(Vector2i(back, front))
		var left: int = _to_junction.get(walked[-1], DistanceMap.UNSEEN)
		var count := _exits(back, front)
		if count > 1:
			left = 0
		if left < distances[back]:
			for step in walked.size():
				_to_junction[walked[-1 - step]] = left + step
			return false
		if count == 0:
			break
		back = front
		front = _onward
	if distances[back] != 0 and distances[front] >= distances[back]:
		return false
	# Where the other's map has not got to yet is further from its goal than it stands now.
	var theirs := pushed.distances[back]
	return theirs < pushed.distances[front] or theirs == DistanceMap.UNSEEN


# How many ways lead on from a cell.
func _exits(before: int, cell: int) -> int:
	var ground := _board.ground
	var count := 0
	for side in _sides:
		var near := cell + side
		if near == before or ground[near] == DistanceMap.WALL:
			continue
		var owner := _board.occupants[near]
		if owner and owner.goal == near:
			var walls := 0
			for far in _sides:
				walls += int(ground[near + far] == DistanceMap.WALL)
			if walls == 3:  # A dead end with its owner at home is no place to step aside.
				continue
		count += 1
		_onward = near
	return count
