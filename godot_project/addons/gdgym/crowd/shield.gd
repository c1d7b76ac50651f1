extends RefCounted
## Turns what the units would like into a step with no collision.
##
## This is PIBT (Okumura et al., 2022): in order of priority each unit takes the best cell that is
## not yet claimed, and whoever stands there must move first. The best is the nearest to its
## goal. A policy breaks the ties, and may have a unit wait or go round for a while.

const Board := preload("board.gd")
const DistanceMap := preload("distance_map.gd")
const SwapRule := preload("swap_rule.gd")
const Unit := preload("unit.gd")

## A longer chain of pushes fails as if blocked. GDScript's stack ends at 1,024 calls.
const MAX_CHAIN := 256

var _board: Board
var _swap_rule: SwapRule
var _claims: Dictionary[int, Unit] = {}


func _init(board: Board) -> void:
	_board = board
	_swap_rule = SwapRule.new(board)


## Sets each unit's target. Nobody moves until the board advances, so this can be done again.
func plan() -> void:
	_swap_rule.forget()
	for unit in _board.units:
		unit.target = Unit.NONE
		unit.hindered_by = Unit.NONE
	for unit in _board.units:
		if unit.target != Unit.NONE:
			continue
		if unit.cell == unit.goal or unit.map == null:
			unit.target = unit.cell
			_claims[unit.cell] = unit
		else:
			_move(unit, 0)
	_claims.clear()


# False if the unit has to stay where it was pushed from.
func _move(unit: Unit, depth: int) -> bool:
	var here := unit.cell
	var options := _by_distance(unit)
	var partner: Unit = null
	if unit.map and options[0] != here:
		partner = _swap_rule.partner_of(unit, options[0])
	if partner:
		unit.first = Unit.NONE
		options.reverse()
	elif unit.first != Unit.NONE and unit.may_stray():
		var preferred := here + _board.offsets[unit.first]
		if options.erase(preferred):
			options.insert(0, preferred)
	for cell in options:
		var other := _board.occupants[cell]
		if _claims.has(cell) or (other and other != unit and other.target == here):
			if unit.hindered_by == Unit.NONE:
				unit.hindered_by = _claims.get(cell, other).number
			continue
		var pushes := other != null and other != unit and other.target == Unit.NONE
		if pushes and depth >= MAX_CHAIN:
			continue
		unit.target = cell
		_claims[cell] = unit
		if pushes:
			other.hindered_by = unit.number
			if not _move(other, depth + 1):
				continue
		if partner and cell == options[0] and partner.target == Unit.NONE:
			if not _claims.has(here) and _board.ground[here] != DistanceMap.WALL:
				partner.target = here
				_claims[here] = partner
		return true
	unit.target = here
	_claims[here] = unit
	return false


# Its own cell and the open ones beside it, the nearest to its goal first.
func _by_distance(unit: Unit) -> PackedInt64Array:
	var ground := _board.ground
	var distances := unit.map.distances if unit.map else ground
	var chance := _board.random.randi()
	var keys := PackedInt64Array()
	for move in 5:
		var cell := unit.cell + _board.offsets[move]
		if move == 0 or ground[cell] != DistanceMap.WALL:
			var cost := distances[cell]
			if move == 0 and cost == DistanceMap.UNSEEN:
				cost -= 1  # With no distance to go by, it would rather stay.
			var tie := 0 if move == unit.first else 1 if move == unit.second else 2 + (chance & 31)
			keys.append(cost << 30 | tie << 24 | cell)
			chance >>= 5
	keys.sort()
	for i in keys.size():
		keys[i] &= 0xFFFFFF
	return keys
