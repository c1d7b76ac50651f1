extends RefCounted
## What the guided policy sees of a unit and those near it, and how its choices become moves.
##
## The view is turned so that the unit's way is up, or up and left.

const Board := preload("board.gd")
const DistanceMap := preload("distance_map.gd")
const Unit := preload("unit.gd")

const REACH := Board.MARGIN
## The cells within REACH steps, the unit's own among them.
const CELLS := 2 * REACH * (REACH + 1) + 1
## For each cell: open; how much further from the goal; a unit on its goal; that unit's four ways;
## whether it comes first; how near it is to its own goal. For the unit's own cell, the last but one
## is its allowance.
const FEATURES := 9
## As an image, so that the bytes are scaled and not standardised.
const SHAPE: PackedInt32Array = [1, CELLS, FEATURES]
const CHOICES := 5
## A policy could make one mistake for ever. So past this strain a unit is left to the shield's
## random choice at ever more of its steps, and at the greatest strain at all of them.
const SAFE_STRAIN := 12.0
const ON := 255

## By turn, then by choice: the move on the map.
const MOVES: PackedByteArray = [0, 1, 2, 3, 4, 0, 2, 3, 4, 1, 0, 3, 4, 1, 2, 0, 4, 1, 2, 3]
## By a unit's ways: which of north, east, south and west is up.
const TURNS: PackedByteArray = [0, 0, 1, 1, 2, 0, 2, 2, 3, 0, 1, 1, 3, 0, 3, 0]

var _board: Board
var _blank := PackedByteArray()
# By turn: the difference in cell to each of the view's cells. The unit's own comes first.
var _offsets: Array[PackedInt32Array] = []
var _around: PackedInt32Array
# By turn, then by a unit's ways: its four features, as one little-endian number.
var _way_features := PackedInt64Array()


func _init(board: Board) -> void:
	_board = board
	_blank.resize(CELLS * FEATURES)
	for turn in 4:
		var up := board.offsets[MOVES[CHOICES * turn + 1]]
		var right := board.offsets[MOVES[CHOICES * turn + 2]]
		var offsets := PackedInt32Array([0])
		for y in range(-REACH, REACH + 1):
			for x in range(absi(y) - REACH, REACH - absi(y) + 1):
				if x != 0 or y != 0:
					offsets.append(y * up + x * right)
		_offsets.append(offsets)
		for ways in 16:
			var features := 0
			for side in 4:
				features |= ON * (ways >> (side + turn) % 4 & 1) << 8 * side
			_way_features.append(features)
	_around = _offsets[0].slice(1)


## Whether the policy has a say in the unit's next step. The unit must be oriented.
##
## One with nobody in view is not asked, nor one on its goal unless a neighbour is heading for it.
func needs_policy(unit: Unit) -> bool:
	if unit.map == null:
		return false
	if unit.strain > SAFE_STRAIN:
		if _board.random.randf_range(SAFE_STRAIN, Unit.MAX_STRAIN) < unit.strain:
			return false
	if unit.cell != unit.goal:
		var occupants := _board.occupants
		var here := unit.cell
		for offset in _around:
			if occupants[here + offset]:
				return unit.ways != 0
		return false
	for move in range(1, CHOICES):
		var other := _board.occupants[unit.cell - _board.offsets[move]]
		if other and other.leads_on(move):
			return true
	return false


## Every unit must be oriented, and this one's map must cover REACH steps beyond it.
func view(unit: Unit) -> PackedByteArray:
	var turn := TURNS[unit.ways]
	var seen := _blank.duplicate()
	var ground := _board.ground
	var occupants := _board.occupants
	var distances := unit.map.distances
	var here := unit.cell
	var lowest := distances[here] - REACH
	var at := 0
	for offset in _offsets[turn]:
		var cell := here + offset
		if ground[cell] != DistanceMap.WALL:
			seen[at] = ON
			seen[at + 1] = ON - 31 * clampi(distances[cell] - lowest, 0, 2 * REACH)
			var other := occupants[cell]
			if other:
				if other.ways == 0:
					seen[at + 2] = ON
				else:
					seen.encode_u32(at + 3, _way_features[16 * turn + other.ways])
					seen[at + 7] = ON * int(other.rank < unit.rank)
					seen[at + 8] = ON - 15 * mini(other.map.distances[cell], 17)
		at += FEATURES
	seen[7] = int(15.0 * unit.allowance)
	return seen


## 1 for each choice that is not into a wall: for the first move, and again for the second.
func mask(unit: Unit) -> PackedByteArray:
	var allowed := PackedByteArray([1])
	var turned := CHOICES * TURNS[unit.ways]
	for choice in range(1, CHOICES):
		var cell := unit.cell + _board.offsets[MOVES[turned + choice]]
		allowed.append(int(_board.ground[cell] != DistanceMap.WALL))
	return allowed + allowed


## Has the unit try the policy's two choices first in the coming step.
static func propose(unit: Unit, first: float, second: float) -> void:
	var turned := CHOICES * TURNS[unit.ways]
	unit.first = MOVES[turned + int(first)]
	unit.second = MOVES[turned + int(second)]
