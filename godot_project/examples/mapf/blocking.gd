extends RefCounted
## Whether an agent on its goal is in the way of one that it sees.
##
## It is if that one's shortest path is gone, or more than ten steps longer, because of it. The
## other agents in view count as walls in both searches.

const Sight := preload("sight.gd")
const World := preload("world.gd")

const MAX_DETOUR := 10

var _world: World
var _sight: Sight
# The differences in cell to the eight around, clockwise from north.
var _ring: PackedInt32Array
# Made at the first search. Most questions need none.
var _grid: AStarGrid2D


func _init(world: World, sight: Sight) -> void:
	_world = world
	_sight = sight
	var row := world.stride
	_ring = [-row, 1 - row, 1, row + 1, row, row - 1, -1, -1 - row]


func is_blocking(agent: int) -> bool:
	if _world.places[agent] != _world.goals[agent]:
		return false
	var others := _sight.visible_to(agent)
	var travellers := PackedInt32Array()
	for other in others:
		if _world.places[other] != _world.goals[other] and _may_cut(agent, other):
			travellers.append(other)
	if travellers.is_empty():
		return false
	_set_solid(others, true)
	var blocking := false
	for other in travellers:
		blocking = blocking or _blocks(agent, other)
	_set_solid(others, false)
	return blocking


# If the open sides of the agent are joined through the cells around it, a detour is short.
func _may_cut(agent: int, traveller: int) -> bool:
	var cell := _world.cells[agent]
	var open := 0
	for i in 8:
		var occupant := _world.occupants[cell + _ring[i]]
		if occupant == World.FREE or occupant == traveller:
			open |= 1 << i
	open |= open << 8
	var groups := 0
	for i: int in [0, 2, 4, 6]:
		groups += int(open >> i & 1 == 1 and open >> i & 7 != 7)
	return groups > 1


func _blocks(agent: int, traveller: int) -> bool:
	var from := Vector2i(_world.places[traveller])
	var to := Vector2i(_world.goals[traveller])
	var obstacle := Vector2i(_world.places[agent])
	if _grid.is_point_solid(to):
		return false
	_grid.set_point_solid(from, false)
	var direct := _grid.get_id_path(from, to)
	var blocks := false
	if direct.has(obstacle):
		_grid.set_point_solid(obstacle, true)
		var around := _grid.get_id_path(from, to)
		_grid.set_point_solid(obstacle, false)
		blocks = around.is_empty() or around.size() > direct.size() + MAX_DETOUR
	_grid.set_point_solid(from, true)
	return blocks


func _set_solid(agents: PackedInt32Array, solid: bool) -> void:
	if _grid == null:
		_make_grid()
	for agent in agents:
		_grid.set_point_solid(_world.places[agent], solid)


func _make_grid() -> void:
	var layout := _world.layout
	_grid = AStarGrid2D.new()
	_grid.region = Rect2i(0, 0, layout.width, layout.height)
	_grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_NEVER
	_grid.default_compute_heuristic = AStarGrid2D.HEURISTIC_MANHATTAN
	_grid.default_estimate_heuristic = AStarGrid2D.HEURISTIC_MANHATTAN
	_grid.update()
	var cell := layout.walls.find(layout.WALL)
	while cell >= 0:
		_grid.set_point_solid(layout.place_of(cell))
		cell = layout.walls.find(layout.WALL, cell + 1)
