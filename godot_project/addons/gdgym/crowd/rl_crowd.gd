@tool
@icon("../icons/crowd.svg")
class_name RLCrowd
extends Node
## Walks many units to their goals on a [TileMapLayer], with no collisions.
##
## Make it a child of the layer, or set [member tile_map]. A unit is any [Node2D], and a cell is in
## the layer's map coordinates. At each step a unit stays or moves to one of its four neighbours,
## and no two units ever share a cell or swap. Edit the layer at any time, and the crowd follows.
## [codeblock]
## crowd.add_unit(knight)
## crowd.set_goal(knight, Vector2i(12, 3))
## await crowd.arrived
## [/codeblock]

## The unit has glided onto its goal. It comes once for each goal, though a unit may later step
## aside for another and return.
signal arrived(unit: Node2D)
## A step has begun: [method get_cell] now gives the cells that the units are gliding to.
signal stepped

const _Advisor := preload("advisor.gd")
const _Hints := preload("hints.gd")
const _Member := preload("member.gd")
const _Problem := preload("../agent/problem.gd")
const _Router := preload("router.gd")
const _Shield := preload("shield.gd")
const _Terrain := preload("terrain.gd")
const _Tiles := preload("tiles.gd")
const _Unit := preload("unit.gd")

## Stands for no cell.
const NOWHERE := Vector2i.MAX
## The most cells along either side of the map.
const MAX_SIDE := 1024
## The most units in one crowd.
const MAX_UNITS := 4096
## The most cells times units. Each unit keeps four bytes for each cell.
const MAX_CELLS_TIMES_UNITS := 1 << 26

# A map that has grown may well grow again, and each new board needs new distance maps.
const _SPARE_CELLS := 8
# Shares of the budget. The model has what is left, and distance maps whatever it does not use.
const _SCAN_SHARE := 0.125
const _MAP_SHARE := 0.25
const _NEW_GOAL_SHARE := 0.625

## The layer to walk on. If it is not set, that is the parent.
@export var tile_map: TileMapLayer:
	set(value):
		tile_map = value
		update_configuration_warnings()
## A guided policy, such as [code]addons/gdgym/crowd/guided.onnx[/code]. With none, the units are
## steered by the collision shield alone.
@export var model: RLModel:
	set(value):
		if value != model:
			model = value
			_advisor = _Advisor.new(model) if model and model.is_loaded() else null
			_seed_advisor()
			update_configuration_warnings()
## Cells that a unit walks in a second, up to one in each frame. 0 holds everybody still.
@export_range(0, 30, 0.1, "or_greater") var steps_per_second := 5.0
## The time that a frame may spend on walls, distance maps and the model. What does not fit waits
## for the next frame. A step is never put off, and can take longer in a big crowd.
@export_range(0.1, 16, 0.1, "or_greater", "suffix:ms") var budget_msec := 4.0
## Seeds the breaking of ties and the model's sampling. Runs are alike only while the budget is
## never used up.
@export var random_seed := 0:
	set(value):
		random_seed = value
		_seed_advisor()
		if _terrain:
			_terrain.board.random.seed = value

@export_group("Walls")
## Turn it off for a layer that holds only walls. All that is outside the rectangle round the
## layer's tiles is still wall.
@export var empty_is_wall := true
## A tile is a wall if it has a collision polygon, or true in its custom data of this name.
@export var wall_data := "wall":
	set(value):
		wall_data = value
		update_configuration_warnings()

## How much of the present step has been walked, from 0 to 1.
var step_progress: float:
	get:
		return minf(_progress, 1.0)

var _progress := 0.0
# Building a board is enough work for one frame.
var _just_built := false
# The member whose arrival is being signalled.
var _announced: _Member
var _members: Array[_Member] = []
var _member_of: Dictionary[Node2D, _Member] = {}
var _tiles := _Tiles.new()
var _advisor: _Advisor
var _reported: Dictionary[String, bool] = {}
# These are null while there is no unit.
var _terrain: _Terrain
var _router: _Router
var _shield: _Shield
var _hints: _Hints


func _process(delta: float) -> void:
	if _members.is_empty() or not _follow_layer():
		return
	var deadline := _deadline(1.0)
	_terrain.scan(delta, _deadline(_SCAN_SHARE))
	_progress += delta * maxf(steps_per_second, 0.0)
	var step_is_due := _progress >= 1.0
	if step_is_due and not _announce_arrivals():
		return
	var hurry := _router.has_new_goals() and not step_is_due
	_router.work(_deadline(_NEW_GOAL_SHARE if hurry else _MAP_SHARE))
	if step_is_due:
		_step()
	_glide()
	if _advisor:
		_advisor.work(_members, _hints, deadline)
		if _advisor.problem:
			_Problem.raise("%s %s" % [_Problem.name_of(self), _model_problem()])
			_advisor = null
	_router.work(deadline)
	_just_built = false
	if step_is_due:
		stepped.emit()


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := PackedStringArray()
	for problem: String in [_Tiles.problem_of(_layer(), wall_data), _model_problem()]:
		if problem:
			warnings.append("This crowd " + problem)
	if model and not model.is_loaded():
		warnings.append("This crowd's model cannot be loaded. The Output panel says why.")
	return warnings


## Puts a node that is in the tree on [param cell], or by default on the cell that it is over. If
## that is a wall, is taken or is another's goal, it gets the nearest free cell. The crowd sets its
## position from then on, until it is removed or leaves the tree.
## [br]Returns [code]false[/code], after an error, if it cannot be added.
func add_unit(unit: Node2D, cell := NOWHERE) -> bool:
	if not is_instance_valid(unit) or not unit.is_inside_tree():
		return _refuse("was given a unit that is not in the tree. Call add_child() first.")
	if has_unit(unit):
		return _refuse("was given a unit that it already has.")
	if not _follow_layer() or not _fits(_tiles.area, _members.size() + 1):
		return false
	if not _tiles.area.has_area():
		return _refuse("is on a TileMapLayer with no tiles. Draw the map before adding units.")
	if _terrain == null:
		_build(_tiles.area)
	var layer := _tiles.layer
	if cell == NOWHERE:
		cell = layer.local_to_map(layer.to_local(unit.global_position))
	var room := _router.find_room(cell)
	if room == _Unit.NONE:
		_clear_if_empty()
		return _refuse("has no free cell for another unit.")
	var member := _Member.new()
	member.node = unit
	member.wish = _terrain.place_of(room)
	_members.append(member)
	_member_of[unit] = member
	_put(member, member.wish)
	_stand(member)
	unit.tree_exited.connect(remove_unit.bind(unit))
	return true


## Lets go of the unit, where it is. Does nothing if it is not in the crowd.
func remove_unit(unit: Node2D) -> void:
	if not has_unit(unit):
		return
	var member := _member_of[unit]
	unit.tree_exited.disconnect(remove_unit.bind(unit))
	_member_of.erase(unit)
	_members.erase(member)
	_router.remove(member)
	_terrain.board.remove(member.unit)
	member.travelling = false
	_clear_if_empty()


## Whether the unit is in the crowd.
func has_unit(unit: Node2D) -> bool:
	return is_instance_valid(unit) and _member_of.has(unit)


## Sends the unit to [param cell], or if that is a wall or another's goal, to the nearest cell that
## is neither. If there is no way there, the unit waits until one opens.
## [br]The same cell given in frame after frame is one goal, with one [signal arrived].
func set_goal(unit: Node2D, cell: Vector2i) -> void:
	if not _knows(unit):
		return
	var member := _member_of[unit]
	# A game that answers an arrival with the same cell is waiting for another signal.
	if member.repeats_order(cell) and member != _announced:
		return
	var has_it := member.goal != _Unit.NONE and _terrain.place_of(member.goal) == cell
	if not has_it and not (member.travelling and member.wish == cell):
		_router.send(member, cell)
	member.wish = cell
	member.travelling = true


## The cell that the unit stands on or is gliding to.
func get_cell(unit: Node2D) -> Vector2i:
	return _terrain.place_of(_member_of[unit].unit.cell) if _knows(unit) else NOWHERE


## The cell that the unit will end on. It is not always the one given to [method set_goal], and is
## [constant NOWHERE] if walls have left fewer open cells than there are units.
func get_goal(unit: Node2D) -> Vector2i:
	if not _knows(unit):
		return NOWHERE
	var member := _member_of[unit]
	if member.goal == _Unit.NONE and _follow_layer():
		_router.settle(member)
	return NOWHERE if member.goal == _Unit.NONE else _terrain.place_of(member.goal)


## Whether units are kept out of the cell, by the layer as it is now.
func is_wall(cell: Vector2i) -> bool:
	return not _follow_layer() or _tiles.is_wall(cell)


func _layer() -> TileMapLayer:
	return tile_map if is_instance_valid(tile_map) else get_parent() as TileMapLayer


# Takes up the settings and the layer's size. Returns false if the layer cannot be walked on.
func _follow_layer() -> bool:
	var problem := _Tiles.problem_of(_layer(), wall_data)
	if problem:
		return _refuse(problem)
	_tiles.layer = _layer()
	_tiles.empty_is_wall = empty_is_wall
	_tiles.wall_data = wall_data
	_tiles.update()
	if _terrain == null:
		_tiles.area = _tiles.layer.get_used_rect()
		return true
	var area := _tiles.wanted_area()
	if area != _tiles.area and _fits(area, _members.size()):
		_tiles.area = area
		if not _terrain.bounds.encloses(area):
			_build(area.grow(_SPARE_CELLS))
	return true


func _fits(area: Rect2i, units: int) -> bool:
	if maxi(area.size.x, area.size.y) > MAX_SIDE:
		return _refuse("cannot take a map with a side of over %d cells." % MAX_SIDE)
	if units > MAX_UNITS:
		return _refuse("cannot take over %d units." % MAX_UNITS)
	if area.get_area() * units > MAX_CELLS_TIMES_UNITS:
		var text := "cannot take over %d cells times units. Use a smaller map or fewer units."
		return _refuse(text % MAX_CELLS_TIMES_UNITS)
	return true


func _build(bounds: Rect2i) -> void:
	var old := _terrain
	_just_built = true
	_terrain = _Terrain.new(_tiles, bounds)
	_terrain.board.random.seed = random_seed
	_router = _Router.new(_terrain)
	_shield = _Shield.new(_terrain.board)
	_hints = _Hints.new(_terrain.board)
	for member in _members:
		if member.goal != _Unit.NONE:
			member.wish = old.place_of(member.goal)
		_put(member, old.place_of(member.unit.cell))


func _clear_if_empty() -> void:
	if _members.is_empty():
		_terrain = null
		_router = null
		_shield = null
		_hints = null


func _put(member: _Member, place: Vector2i) -> void:
	member.unit = _terrain.board.add(_terrain.cell_at(place))
	_router.add(member)


func _stand(member: _Member) -> void:
	member.to = _tiles.layer.map_to_local(_terrain.place_of(member.unit.cell))
	member.from = member.to
	member.node.global_position = _tiles.layer.to_global(member.to)


# Returns whether there is still a crowd to move: the game may do anything in the signal.
func _announce_arrivals() -> bool:
	var arrivals: Array[_Member] = []
	for member in _members:
		if member.is_arriving():
			_stand(member)
			arrivals.append(member)
	for member in arrivals:
		if member.is_arriving():
			member.travelling = false
			_announced = member
			arrived.emit(member.node)
			_announced = null
	return not _members.is_empty() and _follow_layer()


func _step() -> void:
	_progress = fmod(_progress, 1.0)
	_shield.plan()
	_terrain.stop_at_new_walls()
	_terrain.board.advance()
	_router.follow_step()
	if _advisor:
		_advisor.follow_step()
	for member in _members:
		member.from = member.to
		member.to = _tiles.layer.map_to_local(_terrain.place_of(member.unit.cell))


# Those at rest are placed too, since the layer or their parents may have moved.
func _glide() -> void:
	var to_global := _tiles.layer.global_transform
	for member in _members:
		member.node.global_position = to_global * member.from.lerp(member.to, _progress)


func _deadline(share: float) -> int:
	if _just_built:
		return 0
	return Time.get_ticks_usec() + ceili(1000.0 * share * maxf(budget_msec, 0.1))


func _seed_advisor() -> void:
	if _advisor:
		_advisor.random.seed = random_seed


func _model_problem() -> String:
	if _advisor == null or _advisor.problem.is_empty():
		return ""
	var text := 'goes without its model "%s", which %s. Use addons/gdgym/crowd/guided.onnx.'
	return text % [model.label, _advisor.problem]


func _knows(unit: Node2D) -> bool:
	return has_unit(unit) or _refuse("was asked about a unit that it lacks. Call add_unit() first.")


# Each error is logged once, since most would recur in every frame or for every unit.
func _refuse(text: String) -> bool:
	if not _reported.has(text):
		_reported[text] = true
		_Problem.raise("%s %s" % [_Problem.name_of(self), text])
	return false
