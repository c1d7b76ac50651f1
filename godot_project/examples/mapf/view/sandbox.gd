extends "view.gd"
## An RLCrowd on a TileMapLayer, whose walls and goals a person changes as it runs.
##
## The board draws the tiles and the units, so that both policies look alike.

const Source := preload("../source.gd")

const FLOOR_TILE := Vector2i(0, 0)
const WALL_TILE := Vector2i(1, 0)
const NOBODY := -1

var _model: RLModel
var _units: Array[Node2D] = []
var _places := PackedVector2Array()
var _walls: Image
# What the left button is doing: moving this unit's goal, or else painting or erasing.
var _dragged := NOBODY
var _paints := true
var _pointer := RLCrowd.NOWHERE

@onready var _tiles: TileMapLayer = $Tiles
@onready var _crowd: RLCrowd = $Tiles/Crowd


func _ready() -> void:
	_show_hint("Left: walls, goals     Right: pan     G: new goals     M: network")
	_camera.pan_buttons &= ~MOUSE_BUTTON_MASK_LEFT
	_model = RLModel.load_file(_given_models[-1]) if _given_models else _crowd.model
	_crowd.model = _model
	_crowd.stepped.connect(func() -> void: _show_step(_board.step + 1))
	process_priority = 1  # After the crowd, so that a step and its progress are shown together.
	_next_world()
	RLParams.check_all_read()


func _process(_delta: float) -> void:
	_crowd.steps_per_second = 0.0 if _paused else _steps_per_second()
	_board.progress = _crowd.step_progress
	var network := "Network on" if _crowd.model else "Network off"
	_show_status(_units.size(), _board.arrived == _units.size(), network)


func _unhandled_input(event: InputEvent) -> void:
	if not event is InputEventMouse or _units.is_empty():
		return
	var cell := _tiles.local_to_map(_tiles.make_input_local(event).position)
	if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		_pointer = cell if event.pressed else RLCrowd.NOWHERE
		_dragged = _units.map(_crowd.get_goal).find(cell)
		_paints = not _crowd.is_wall(cell)
	if _pointer == RLCrowd.NOWHERE:
		return
	if _dragged == NOBODY:
		_paint(_pointer, cell)
	else:
		_crowd.set_goal(_units[_dragged], cell)
		_board.show_goal(_dragged, _crowd.get_goal(_units[_dragged]))
	_pointer = cell


func _on_key(key: Key) -> void:
	match key:
		KEY_M:
			_crowd.model = null if _crowd.model else _model
		KEY_G:
			var cells := _tiles.get_used_cells_by_id(0, FLOOR_TILE)
			cells.shuffle()
			for number in mini(_units.size(), cells.size()):
				_crowd.set_goal(_units[number], cells[number])
		_:
			super(key)


func _next_world() -> void:
	var layout := Source.next(null)
	if layout == null:
		return
	while _units:
		_units.pop_back().free()
	_pointer = RLCrowd.NOWHERE
	_tiles.clear()
	_walls = Image.create_empty(layout.width, layout.height, false, Image.FORMAT_L8)
	for cell in layout.walls.size():
		_set_wall(layout.place_of(cell), layout.walls[cell] != 0)
	_crowd.random_seed = randi()
	_places.clear()
	for start in layout.starts:
		var unit := Node2D.new()
		add_child(unit)
		if not _crowd.add_unit(unit, layout.place_of(start)):
			unit.free()
			break
		_units.append(unit)
		_places.append(layout.place_of(start))
	for number in _units.size():
		_crowd.set_goal(_units[number], layout.place_of(layout.goals[number]))
	_board.show_world(_walls, _units.size())
	_show_step(0)
	_camera.map_size = _walls.get_size()


# A line, since a quick pointer skips cells.
func _paint(from: Vector2i, to: Vector2i) -> void:
	for cell in Geometry2D.bresenham_line(from, to):
		if Rect2i(Vector2i.ZERO, _walls.get_size()).has_point(cell):
			_set_wall(cell, _paints)
	_board.show_walls(_walls)


func _set_wall(cell: Vector2i, wall: bool) -> void:
	_tiles.set_cell(cell, 0, WALL_TILE if wall else FLOOR_TILE)
	_walls.set_pixelv(cell, Color.WHITE if wall else Color.BLACK)


func _show_step(number: int) -> void:
	var before := _places
	_places = PackedVector2Array(_units.map(_crowd.get_cell))
	_board.show_step(number, before, _places, PackedVector2Array(_units.map(_crowd.get_goal)))
