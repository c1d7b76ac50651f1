extends Node2D
## A tile map with a crowd. A test supplies play(), and every step is printed for it to check.

const MODEL := "res://addons/gdgym/crowd/guided.onnx"
## A floor, a wall by custom data, and a wall by collision. Anything else is an empty cell.
const TILES := ".#O"

var layer := TileMapLayer.new()
var crowd := RLCrowd.new()
var units: Array[Node2D] = []
var arrivals: Array[Node2D] = []
## Kept apart from the layer, so that the check does not rest on the crowd's reading of it.
var floors: Dictionary[Vector2i, bool] = {}

var _before: Dictionary[int, Vector2i] = {}


func _ready() -> void:
	seed(1)
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(
		Image.create_empty(48, 16, false, Image.FORMAT_L8)
	)
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	layer.tile_set.add_custom_data_layer()
	layer.tile_set.set_custom_data_layer_name(0, "wall")
	layer.tile_set.set_custom_data_layer_type(0, TYPE_BOOL)
	layer.tile_set.add_source(atlas)
	for x in TILES.length():
		atlas.create_tile(Vector2i(x, 0))
	atlas.get_tile_data(Vector2i(1, 0), 0).set_custom_data("wall", true)
	atlas.get_tile_data(Vector2i(2, 0), 0).add_collision_polygon(0)
	add_child(layer)
	layer.add_child(crowd)
	crowd.steps_per_second = 20
	crowd.budget_msec = 1000  # So that a run does not depend on the machine.
	crowd.arrived.connect(func(unit: Node2D) -> void: arrivals.append(unit))
	crowd.stepped.connect(_print_step)
	await call(&"play")
	say("done")
	get_tree().quit()


func draw_map(rows: String, corner := Vector2i.ZERO) -> void:
	var lines := rows.split(" ")
	for y in lines.size():
		for x in lines[y].length():
			put(corner + Vector2i(x, y), lines[y][x])


func fill(width: int, height: int) -> void:
	draw_map((".".repeat(width) + " ").repeat(height))


func put(cell: Vector2i, tile: String) -> void:
	layer.set_cell(cell, 0 if tile in TILES else -1, Vector2i(TILES.find(tile), 0))
	floors[cell] = tile == "."


func spawn(cell: Vector2i, goal := RLCrowd.NOWHERE) -> Node2D:
	var unit := Node2D.new()
	add_child(unit)
	if crowd.add_unit(unit, cell):
		units.append(unit)
		_before[unit.get_instance_id()] = crowd.get_cell(unit)
		unit.tree_exiting.connect(func() -> void: units.erase(unit))
		if goal != RLCrowd.NOWHERE:
			crowd.set_goal(unit, goal)
	return unit


func steps(count: int) -> void:
	for i in count:
		await crowd.stepped


func frames(count: int) -> void:
	for i in count:
		await get_tree().process_frame


## Waits until every unit has stood on its goal for a few steps. False if that takes too long.
func all_get_home() -> bool:
	var quiet := 0
	for step in 400:
		await crowd.stepped
		quiet = quiet + 1 if units.map(crowd.get_cell) == units.map(crowd.get_goal) else 0
		if quiet == 5:
			return true
	return false


func say(value: Variant) -> void:
	print("SAID ", JSON.stringify(_plain(value)))


func _plain(value: Variant) -> Variant:
	if value is Vector2i or value is Vector2:
		return [value.x, value.y]
	return value.map(_plain) if value is Array else value


func _print_step() -> void:
	var moves := []
	for unit: Node2D in units.filter(crowd.has_unit):
		var cell := crowd.get_cell(unit)
		moves.append([_before[unit.get_instance_id()], cell, floors.get(cell, false)])
		_before[unit.get_instance_id()] = cell
	say({"moves": _plain(moves)})
