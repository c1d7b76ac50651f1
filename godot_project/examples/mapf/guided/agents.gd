extends "../team.gd"
## Trains and tests the guided policy: the board, hints and shield of an RLCrowd, with a new world
## for each episode and nothing spread over frames.

const Board := preload("res://addons/gdgym/crowd/board.gd")
const Checks := preload("../checks.gd")
const Hints := preload("res://addons/gdgym/crowd/hints.gd")
const Shield := preload("res://addons/gdgym/crowd/shield.gd")
const Source := preload("../source.gd")
const Unit := preload("res://addons/gdgym/crowd/unit.gd")

var _layout: Layout
var _board: Board
var _shield: Shield
var _hints: Hints
var _units: Array[Unit] = []
var _asked := PackedInt32Array()
var _steps := 0
var _max_steps := 0
var _blame := 0.0
var _unsettling := 0.0
var _shield_alone := false


func _declare_actions(actions: RLActionSpec) -> void:
	actions.discrete(&"first", Hints.CHOICES)
	actions.discrete(&"second", Hints.CHOICES)


func _begin_episode() -> void:
	_layout = Source.next(_given)
	_max_steps = RLParams.get_int("max_steps", 256)
	_blame = RLParams.get_float("blame", 1.0)
	_unsettling = RLParams.get_float("unsettling", 5.0)
	_shield_alone = RLParams.get_bool("shield_alone", false)
	if _layout == null or not Checks.param("max_steps", _max_steps, _max_steps >= 1, "at least 1"):
		return
	_board = Board.new(Vector2i(_layout.width, _layout.height), _layout.walls)
	_board.random.seed = randi()
	_shield = Shield.new(_board)
	_hints = Hints.new(_board)
	_units.clear()
	size = _layout.starts.size()
	for number in size:
		var unit := _board.add(_board.cell_at(_layout.place_of(_layout.starts[number])))
		unit.number = number
		unit.goal = _board.cell_at(_layout.place_of(_layout.goals[number]))
		unit.map = _board.new_map(unit.goal)
		_units.append(unit)
	_steps = 0
	_prepare_step()
	request_decision()


# The trainer cannot be sent an empty decision, so somebody is asked even when nobody need be.
func _choose_members() -> PackedInt32Array:
	return _asked if _asked else PackedInt32Array([0])


func _observe_group(members: PackedInt32Array, observations: RLColumns) -> void:
	var views := PackedByteArray()
	for number in members:
		views.append_array(_hints.view(_units[number]))
	observations.add(&"hints", views, Hints.SHAPE)


func _mask_group(members: PackedInt32Array) -> PackedByteArray:
	var allowed := PackedByteArray()
	for number in members:
		allowed.append_array(_hints.mask(_units[number]))
	return allowed


func _act_group(_members: PackedInt32Array, values: PackedFloat32Array) -> void:
	for row in _asked.size():
		Hints.propose(_units[_asked[row]], values[2 * row], values[2 * row + 1])
	_shield.plan()
	_pay()
	_board.advance()
	_steps += 1
	if _given:
		_tell_cells()
	var solved := _prepare_step()
	if not solved and _steps < _max_steps:
		request_decision()
		return
	_count_world(solved, _steps)
	if solved:
		end_episode()
	else:
		truncate_episode()


# Returns whether every unit is on its goal.
func _prepare_step() -> bool:
	var solved := true
	for unit in _units:
		if not unit.map.covers(unit.cell, Hints.REACH):
			unit.map.cover(unit.cell, Hints.REACH)
		if unit.cell == unit.goal:
			unit.ways = 0
		else:
			solved = false
			_board.orient(unit)
	_asked.clear()
	if not _shield_alone:
		for unit in _units:
			if _hints.needs_policy(unit):
				_asked.append(unit.number)
	return solved


# A unit pays for each step of delay: its own, and that of any unit which it hindered. Moving one
# off its goal costs more, since the sum of costs then counts all the time that it waited there.
func _pay() -> void:
	var earners := PackedInt32Array()
	var amounts := PackedFloat32Array()
	for unit in _units:
		var settled := unit.cell == unit.goal
		if settled and unit.target == unit.cell:
			continue
		var delay := 1 + unit.map.distances[unit.target] - unit.map.distances[unit.cell]
		if delay == 0:
			continue
		var extra := _unsettling if settled else 0.0
		earners.append(unit.number)
		if unit.hindered_by == Unit.NONE:
			amounts.append(-delay - extra)
		else:
			earners.append(unit.hindered_by)
			amounts.append_array([-delay, -_blame * delay - extra])
	add_rewards(earners, amounts)


func _tell_cells() -> void:
	var places := PackedVector2Array()
	for unit in _units:
		places.append(_board.place_of(unit.cell))
	_tell_places(places)
