extends RefCounted
## Gives each member a goal of its own, and makes the distance maps a little at a time.
##
## A unit steers by its old map until the new one covers it. A map that was begun is finished even
## if it is out of date by then, so a steady stream of changes cannot starve anybody.

const DistanceMap := preload("distance_map.gd")
const Hints := preload("hints.gd")
const Member := preload("member.gd")
const Terrain := preload("terrain.gd")
const Unit := preload("unit.gd")

## One map in this many is for changed walls, while new goals are waiting too.
const STALE_TURN := 4

var _terrain: Terrain
var _members: Dictionary[Member, bool] = {}
var _owners: Dictionary[int, Member] = {}
# Queues, oldest first: those with a new goal, and those whose walls are out of date.
var _sent: Dictionary[Member, bool] = {}
var _stale: Dictionary[Member, bool] = {}
var _walls_changed := false
var _turn := 0
# Units that have walked towards the edge of what their maps have searched.
var _strayed: Array[Unit] = []
# The one map that is being made, and for whom.
var _map: DistanceMap
var _map_goal := Unit.NONE
var _map_member: Member


func _init(terrain: Terrain) -> void:
	_terrain = terrain
	terrain.changed.connect(_on_terrain_changed)


## Where to put a new unit: on nobody's goal if that can be helped. Unit.NONE if the map is full.
func find_room(place: Vector2i) -> int:
	var is_empty := func(cell: int) -> bool: return _terrain.board.occupants[cell] == null
	var is_spare := func(cell: int) -> bool: return is_empty.call(cell) and _is_unclaimed(cell)
	var found := _terrain.nearest(place, place, is_spare)
	return found if found != Unit.NONE else _terrain.nearest(place, place, is_empty)


func add(member: Member) -> void:
	_members[member] = true
	member.goal = Unit.NONE
	_sent[member] = true
	settle(member)


func remove(member: Member) -> void:
	_owners.erase(member.goal)
	_members.erase(member)
	_sent.erase(member)
	_stale.erase(member)
	if _map_member == member:
		_map_member = null


## The goal is chosen later, so that two members can trade goals in one frame.
func send(member: Member, place: Vector2i) -> void:
	_owners.erase(member.goal)
	member.goal = Unit.NONE
	member.wish = place
	_sent[member] = true


## Chooses the member's goal now, if it has none. It gets none if every open cell is claimed.
func settle(member: Member) -> void:
	if member.goal == Unit.NONE:
		var side := _terrain.place_of(member.unit.cell)
		member.goal = _terrain.nearest(member.wish, side, _is_unclaimed)
		if member.goal != Unit.NONE:
			_owners[member.goal] = member


func has_new_goals() -> bool:
	return not _sent.is_empty()


## Call it after each step.
func follow_step() -> void:
	_strayed.clear()
	for unit in _terrain.board.units:
		if unit.map:
			_terrain.board.orient(unit)
			if not unit.map.covers(unit.cell, Hints.REACH):
				_strayed.append(unit)


## Works until all is done or Time.get_ticks_usec() is past the deadline.
func work(deadline: int) -> void:
	while _strayed:
		var unit := _strayed[-1]
		if not unit.map.cover(unit.cell, Hints.REACH, deadline):
			return
		_terrain.board.orient(unit)
		_strayed.pop_back()
	if _walls_changed:
		_walls_changed = false
		_stale.merge(_members)
	while (_map_member or _sent or _stale) and Time.get_ticks_usec() <= deadline:
		if _map_member == null:
			_begin_map()
		elif _map.cover(_map_member.unit.cell, Hints.REACH, deadline):
			_hand_over_map()


func _begin_map() -> void:
	var queue := _stale if _sent.is_empty() or (_turn == 0 and _stale) else _sent
	_turn = (_turn + 1) % STALE_TURN
	for member: Member in queue:
		_map_member = member
		break
	settle(_map_member)
	_sent.erase(_map_member)
	_stale.erase(_map_member)
	_map_goal = _map_member.goal if _map_member.goal != Unit.NONE else _map_member.unit.cell
	_map = _terrain.board.new_map(_map_goal)


func _hand_over_map() -> void:
	var unit := _map_member.unit
	var same_goal := unit.map != null and unit.goal == _map_goal
	if not same_goal:
		unit.strain = 0.0
		unit.allowance = Unit.FULL_ALLOWANCE
		unit.first = Unit.NONE
		unit.second = Unit.NONE
	if not same_goal or unit.map.distances[unit.cell] != _map.distances[unit.cell]:
		unit.best = DistanceMap.UNSEEN
		unit.stalled = 0
	unit.goal = _map_goal
	unit.map = _map
	_terrain.board.orient(unit)
	_map_member = null


func _is_unclaimed(cell: int) -> bool:
	return not _owners.has(cell)


func _on_terrain_changed(cell: int) -> void:
	_walls_changed = true
	if _owners.has(cell):  # Only open cells are claimed, so this one has become a wall.
		send(_owners[cell], _owners[cell].wish)
