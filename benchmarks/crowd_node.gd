extends TileMapLayer
## Times an RLCrowd while walls and goals change. crowd_node.py exports it, and gives it the number
## of units, the seconds to run and whether to use the model.

const Unit := preload("res://addons/gdgym/crowd/unit.gd")

const SIDE := 64
const DENSITY := 0.15
const WALL_CHANGES_PER_SECOND := 10.0

var _crowd := TimedCrowd.new()
var _cells: Dictionary[Node2D, Vector2i] = {}
var _walls: Array[Vector2i] = []
var _steps := 0
var _arrivals := 0
var _faults := 0
var _arrived: Array[Node2D] = []


class TimedCrowd:
	extends RLCrowd

	## By frame. It counts the game's calls to the crowd too.
	var frame_usec := PackedInt64Array()
	var call_usec := 0
	var missed := 0
	var made := 0

	func _process(delta: float) -> void:
		if model and step_progress + delta * steps_per_second >= 1.0:
			for member in _members:
				made += int(member.unit.first != Unit.NONE)
			for i in _members.size() - _advisor._visited:
				var unreached := _members[(_advisor._next + i) % _members.size()]
				missed += int(_hints.needs_policy(unreached.unit))
		var began := Time.get_ticks_usec()
		super(delta)
		frame_usec.append(call_usec + Time.get_ticks_usec() - began)
		call_usec = 0

	func timed(action: Callable) -> void:
		var began := Time.get_ticks_usec()
		action.call()
		call_usec += Time.get_ticks_usec() - began


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	seed(1)
	Engine.max_fps = 60
	_draw_map()
	if arguments[2] == "model":
		_crowd.model = load("res://addons/gdgym/crowd/guided.onnx")
	add_child(_crowd)
	_crowd.arrived.connect(func(unit: Node2D) -> void: _arrived.append(unit))
	_crowd.stepped.connect(_check_step, CONNECT_DEFERRED)
	# The first frames of a game are late by the time that it took to load.
	for i in 3:
		await get_tree().process_frame
	_crowd.frame_usec.clear()
	var starts := get_used_cells()
	starts.shuffle()
	for i in arguments[0].to_int():
		var unit := Node2D.new()
		add_child(unit)
		_crowd.timed(_crowd.add_unit.bind(unit, starts[i]))
		_crowd.timed(_crowd.set_goal.bind(unit, _anywhere()))
		_cells[unit] = _crowd.get_cell(unit)
	var adding_usec := _crowd.call_usec
	var began := Time.get_ticks_usec()
	await get_tree().create_timer(arguments[1].to_float()).timeout
	var figures := {
		"adding_usec": adding_usec,
		"frame_usec": _crowd.frame_usec,
		"steps_per_second": (_steps + _crowd.step_progress) * 1e6 / (Time.get_ticks_usec() - began),
		"wanted": _crowd.made + _crowd.missed,
		"made": _crowd.made,
		"arrivals": _arrivals,
		"faults": _faults,
	}
	print(JSON.stringify(figures))
	get_tree().quit()


func _process(delta: float) -> void:
	if randf() < delta * WALL_CHANGES_PER_SECOND:
		var wall: Vector2i = _walls.pop_at(randi() % _walls.size())
		set_cell(wall, 0, Vector2i.ZERO)
		_walls.append(_anywhere())
		erase_cell(_walls[-1])
	while _arrived:
		_arrivals += 1
		_crowd.timed(_crowd.set_goal.bind(_arrived.pop_back(), _anywhere()))


func _draw_map() -> void:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(
		Image.create_empty(16, 16, false, Image.FORMAT_L8)
	)
	atlas.create_tile(Vector2i.ZERO)
	tile_set = TileSet.new()
	tile_set.add_physics_layer()
	tile_set.add_source(atlas)
	for y in SIDE:
		for x in SIDE:
			if randf() >= DENSITY:
				set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
			else:
				_walls.append(Vector2i(x, y))


func _anywhere() -> Vector2i:
	return Vector2i(randi() % SIDE, randi() % SIDE)


func _check_step() -> void:
	_steps += 1
	var came_from: Dictionary[Vector2i, Vector2i] = {}
	for unit in _cells:
		var from := _cells[unit]
		var to := _crowd.get_cell(unit)
		var swaps: bool = came_from.get(from) == to
		var enters_wall := from != to and get_cell_source_id(to) < 0
		_faults += int(came_from.has(to) or swaps or enters_wall)
		came_from[to] = from
		_cells[unit] = to
