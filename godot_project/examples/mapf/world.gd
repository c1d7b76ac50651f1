extends RefCounted
## Where the agents are, and how they may move.
##
## The grid here has a margin of walls, so that no step or view needs a bounds check. A place is
## (x, y) on the map itself.

## What came of an agent's move.
enum Outcome { STAYED, MOVED, COLLIDED }

const Layout := preload("layout.gd")

const MARGIN := 5
const FREE := -1
const WALL := -2
## By move: stay, north, east, south, west.
const DIRECTIONS: PackedVector2Array = [
	Vector2.ZERO, Vector2.UP, Vector2.RIGHT, Vector2.DOWN, Vector2.LEFT
]

var layout: Layout
var steps := 0
## The length of a row of the grid.
var stride: int
## By move: the difference in cell that it makes.
var offsets: PackedInt32Array
## For each cell of the grid: the agent in it, FREE or WALL.
var occupants := PackedInt32Array()
## The grid as a picture: white for a wall.
var wall_image: Image

var cells := PackedInt32Array()
var places := PackedVector2Array()
var goals := PackedVector2Array()
## Where each agent was before the latest step.
var places_before := PackedVector2Array()
## An Outcome for each agent, of the latest step.
var outcomes := PackedByteArray()
## The agents that moved in the latest step.
var movers := PackedInt32Array()


func _init(from: Layout) -> void:
	layout = from
	stride = layout.width + 2 * MARGIN
	offsets = [0, -stride, 1, stride, -1]
	wall_image = Image.create_empty(stride, layout.height + 2 * MARGIN, false, Image.FORMAT_L8)
	wall_image.fill(Color.WHITE)
	var map := Image.create_from_data(
		layout.width, layout.height, false, Image.FORMAT_L8, layout.walls
	)
	wall_image.blit_rect(map, Rect2i(Vector2i.ZERO, map.get_size()), Vector2i.ONE * MARGIN)
	var walls := wall_image.get_data()
	occupants.resize(walls.size())
	occupants.fill(WALL)
	var cell := walls.find(0)
	while cell >= 0:
		occupants[cell] = FREE
		cell = walls.find(0, cell + 1)
	for agent in layout.starts.size():
		places.append(layout.place_of(layout.starts[agent]))
		goals.append(layout.place_of(layout.goals[agent]))
		cells.append(cell_at(places[agent]))
		occupants[cells[agent]] = agent
	places_before = places.duplicate()
	outcomes.resize(cells.size())


func cell_at(place: Vector2) -> int:
	return (int(place.y) + MARGIN) * stride + int(place.x) + MARGIN


func is_solved() -> bool:
	return places == goals


## PRIMAL's rule. The agents move in the given order, each only into a cell that is free by then.
## `moves` has an entry for every agent. Those that are not in `order` stay.
func step_in_turn(order: Array, moves: PackedByteArray) -> void:
	_begin_step()
	for agent: int in order:
		var move := moves[agent]
		if move == 0:
			continue
		var target := cells[agent] + offsets[move]
		if occupants[target] == FREE:
			occupants[cells[agent]] = FREE
			_enter(agent, move)
		else:
			outcomes[agent] = Outcome.COLLIDED


## The standard rule. All move at once, so they may follow and rotate, but not swap or share a cell.
## When several want one cell, none gets it.
func step_together(moves: PackedByteArray) -> void:
	_begin_step()
	var claims: Dictionary[int, int] = {}
	var stopped := PackedInt32Array()
	for agent in cells.size():
		if moves[agent] == 0:
			continue
		var target := cells[agent] + offsets[moves[agent]]
		var other := occupants[target]
		if claims.has(target):
			stopped.append_array([agent, claims[target]])
		elif other == WALL:
			stopped.append(agent)
		elif (
			other != FREE and (moves[other] == 0 or target + offsets[moves[other]] == cells[agent])
		):
			stopped.append(agent)
		claims[target] = agent
	for agent in stopped:  # It grows meanwhile: whoever follows one that stops must stop too.
		if outcomes[agent] != Outcome.COLLIDED:
			outcomes[agent] = Outcome.COLLIDED
			if claims.has(cells[agent]):
				stopped.append(claims[cells[agent]])
	var going := claims.values().filter(
		func(agent: int) -> bool: return outcomes[agent] != Outcome.COLLIDED
	)
	for agent: int in going:
		occupants[cells[agent]] = FREE
	for agent: int in going:
		_enter(agent, moves[agent])


func _begin_step() -> void:
	steps += 1
	places_before = places.duplicate()
	outcomes.fill(Outcome.STAYED)
	movers.clear()


func _enter(agent: int, move: int) -> void:
	cells[agent] += offsets[move]
	occupants[cells[agent]] = agent
	places[agent] += DIRECTIONS[move]
	outcomes[agent] = Outcome.MOVED
	movers.append(agent)
