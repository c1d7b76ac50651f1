extends RefCounted
## Says which cells of a TileMapLayer are walls.

var layer: TileMapLayer
var empty_is_wall := true
var wall_data := ""
## All else is wall. It does not shrink, so erasing an outer wall does not take the floor away.
var area := Rect2i()

var _physics_layers := 0
var _data_layer := -1


## Why a crowd cannot walk on the layer, or an empty string.
static func problem_of(tile_map: TileMapLayer, data_name: String) -> String:
	if tile_map == null:
		return "has no tile map. Make it a child of a TileMapLayer, or set its Tile Map."
	var tiles := tile_map.tile_set
	if tiles == null:
		return "is on a TileMapLayer with no Tile Set. Give the layer one."
	var diamond := (
		tiles.tile_shape == TileSet.TILE_SHAPE_ISOMETRIC
		and (
			tiles.tile_layout
			in [TileSet.TILE_LAYOUT_DIAMOND_RIGHT, TileSet.TILE_LAYOUT_DIAMOND_DOWN]
		)
	)
	if tiles.tile_shape != TileSet.TILE_SHAPE_SQUARE and not diamond:
		return (
			"needs cells with four neighbours, along x and y. Use square tiles, or isometric ones "
			+ "in a diamond layout."
		)
	var index := tiles.get_custom_data_layer_by_name(data_name)
	if index >= 0 and tiles.get_custom_data_layer_type(index) != TYPE_BOOL:
		return 'finds walls by the custom data "%s", which must be a bool.' % data_name
	return ""


## Catches up with the tile set. Call it before is_wall(), on a layer that has no problem.
func update() -> void:
	_physics_layers = layer.tile_set.get_physics_layers_count()
	_data_layer = layer.tile_set.get_custom_data_layer_by_name(wall_data)


## The area, grown to hold every tile that the layer has now.
func wanted_area() -> Rect2i:
	var used := layer.get_used_rect()
	if area.has_area():
		return area.merge(used) if used.has_area() else area
	return used


func is_wall(place: Vector2i) -> bool:
	if not area.has_point(place):
		return true
	var data := layer.get_cell_tile_data(place)
	if data == null:  # A scene tile has none either.
		return empty_is_wall and layer.get_cell_source_id(place) < 0
	for physics_layer in _physics_layers:
		if data.get_collision_polygons_count(physics_layer) > 0:
			return true
	return _data_layer >= 0 and data.get_custom_data_by_layer_id(_data_layer) == true
