extends RefCounted
## A grid of walls, and the units on it in their order of priority.
##
## A cell is an index into a grid with a margin of walls, so nothing needs a bounds check.

const DistanceMap := preload("distance_map.gd")
const Unit := preload("unit.gd")

## As far as a unit's hints reach.
const MARGIN := 4
## A unit that has stalled this long may lose its priority, with this chance at each step. That
## breaks the cycles in which a fixed order can circle for ever.
const STALL_STEPS := 4
const DEMOTION_CHANCE := 1.0 / 24.0
## What a step of progress takes off a unit's strain, and adds to its allowance.
const RELIEF := 0.25
## Being pushed off the goal again and again is the surest sign of a cycle.
const UNSETTLING_STRAIN := 4.0

var size: Vector2i
var stride: int
## By move: the difference in cell that it makes.
var offsets: PackedInt32Array
## DistanceMap.WALL or DistanceMap.UNSEEN for each cell. A unit that a wall was put on may leave.
var ground := PackedInt32Array()
## The unit in each cell, or null.
var occupants: Array[Unit] = []
## Those that have been off their goals longest come first.
var units: Array[Unit] = []
var random := RandomNumberGenerator.new()


## `walls` is not 0 for each wall, row by row.
func _init(map_size: Vector2i, walls: PackedByteArray) -> void:
	size = map_size
	stride = size.x + 2 * MARGIN
	offsets = [0, -stride, 1, stride, -1]
	ground.resize(stride * (size.y + 2 * MARGIN))
	ground.fill(DistanceMap.WALL)
	occupants.resize(ground.size())
	for y in size.y:
		var row := cell_at(Vector2i(0, y))
		for x in size.x:
			if walls[y * size.x + x] == 0:
				ground[row + x] = DistanceMap.UNSEEN


func cell_at(place: Vector2i) -> int:
	return (place.y + MARGIN) * stride + place.x + MARGIN


func place_of(cell: int) -> Vector2i:
	@warning_ignore("integer_division")
	return Vector2i(cell % stride - MARGIN, cell / stride - MARGIN)


## The cell must be empty. The unit's goal is that cell.
func add(cell: int) -> Unit:
	var unit := Unit.new(cell)
	unit.rank = units.size()
	units.append(unit)
	occupants[cell] = unit
	return unit


func remove(unit: Unit) -> void:
	units.erase(unit)
	occupants[unit.cell] = null


## A map to the goal over the walls as they are now. Nothing is searched yet.
func new_map(goal: int) -> DistanceMap:
	return DistanceMap.new(ground, stride, goal)


## Works out the unit's ways. Call it once its map covers its cell, and again after it has moved.
func orient(unit: Unit) -> void:
	var distances := unit.map.distances
	var cell := unit.cell
	var here := mini(distances[cell], DistanceMap.UNSEEN)
	unit.ways = (
		int(distances[cell - stride] < here)
		| int(distances[cell + 1] < here) << 1
		| int(distances[cell + stride] < here) << 2
		| int(distances[cell - 1] < here) << 3
	)


## Moves every unit to its target, and sets the order for the next step.
func advance() -> void:
	for unit in units:
		occupants[unit.cell] = null
	var keeping: Array[Unit] = []
	var demoted: Array[Unit] = []
	var resting: Array[Unit] = []
	for unit in units:
		var cell := unit.target
		if unit.map:
			_account(unit)
		unit.cell = cell
		occupants[cell] = unit
		unit.target = Unit.NONE
		unit.first = Unit.NONE
		unit.second = Unit.NONE
		if cell == unit.goal or unit.map == null:
			unit.best = DistanceMap.UNSEEN
			unit.stalled = 0
			resting.append(unit)
		elif unit.map.distances[cell] < unit.best:
			if unit.best != DistanceMap.UNSEEN:
				unit.allowance = minf(unit.allowance + RELIEF, Unit.FULL_ALLOWANCE)
			unit.best = unit.map.distances[cell]
			unit.stalled = 0
			keeping.append(unit)
		else:
			unit.stalled += 1
			var demote := unit.stalled >= STALL_STEPS and random.randf() < DEMOTION_CHANCE
			(demoted if demote else keeping).append(unit)
	units = keeping
	units.append_array(demoted)
	units.append_array(resting)
	for rank in units.size():
		units[rank].rank = rank


# Charges the step that the unit is about to take to its strain and its allowance.
func _account(unit: Unit) -> void:
	var distances := unit.map.distances
	if unit.target == unit.goal or distances[unit.target] < distances[unit.cell]:
		unit.strain = maxf(unit.strain - RELIEF, 0.0)
	elif unit.cell == unit.goal:
		unit.strain = minf(unit.strain + UNSETTLING_STRAIN, Unit.MAX_STRAIN)
	else:
		unit.strain = minf(unit.strain + 1.0, Unit.MAX_STRAIN)
		if unit.first != Unit.NONE and unit.may_stray():
			if unit.target == unit.cell + offsets[unit.first]:
				unit.allowance -= 1.0 if unit.first == 0 else 2.0
