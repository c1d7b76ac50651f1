extends RefCounted
## Keeps a board's walls like those of a tile map. A place is a cell in the tile map's coordinates.
##
## A TileMapLayer gives no signal when a cell is set, so its cells are read again and again.

signal changed(cell: int)

const Board := preload("board.gd")
const DistanceMap := preload("distance_map.gd")
const Tiles := preload("tiles.gd")
const Unit := preload("unit.gd")

const SCANS_PER_SECOND := 5.0

var board: Board
## The places that the board has cells for.
var bounds: Rect2i

var _tiles: Tiles
var _next_row := 0
var _open_cells := 0


func _init(tiles: Tiles, board_bounds: Rect2i) -> void:
	_tiles = tiles
	bounds = board_bounds
	var walls := PackedByteArray()
	for y in range(bounds.position.y, bounds.end.y):
		for x in range(bounds.position.x, bounds.end.x):
			walls.append(int(tiles.is_wall(Vector2i(x, y))))
	board = Board.new(bounds.size, walls)
	_open_cells = walls.count(0)


func cell_at(place: Vector2i) -> int:
	return board.cell_at(place - bounds.position)


func place_of(cell: int) -> Vector2i:
	return board.place_of(cell) + bounds.position


## Reads the cell's tile again.
func is_open(cell: int) -> bool:
	var wall := _tiles.is_wall(place_of(cell))
	if wall != (board.ground[cell] == DistanceMap.WALL):
		board.ground[cell] = DistanceMap.WALL if wall else DistanceMap.UNSEEN
		_open_cells += -1 if wall else 1
		changed.emit(cell)
	return not wall


## Reads the rows that are due after so many seconds, or as many as there is time for.
func scan(seconds: float, deadline: int) -> void:
	var area := _tiles.area
	var ground := board.ground
	for i in ceili(area.size.y * minf(seconds * SCANS_PER_SECOND, 1.0)):
		_next_row = (_next_row + 1) % area.size.y
		var place := area.position + Vector2i(0, _next_row)
		var first := cell_at(place)
		for cell in range(first, first + area.size.x):
			if _tiles.is_wall(place) != (ground[cell] == DistanceMap.WALL):
				is_open(cell)
			place.x += 1
		if Time.get_ticks_usec() > deadline:
			return


## Calls off each planned move into a wall that no scan has seen yet, and the moves behind it.
func stop_at_new_walls() -> void:
	for unit in board.units:
		if unit.target != unit.cell and not is_open(unit.target):
			var stopped := unit
			while stopped:
				stopped.target = stopped.cell
				stopped = _follower_of(stopped)


## The open cell nearest to the place for which `is_free` holds, or Unit.NONE.
##
## It goes round walls while it can, so that a group stays in one room. Of cells that are equally
## near, it takes the one towards `side`.
func nearest(place: Vector2i, side: Vector2i, is_free: Callable) -> int:
	var start := cell_at(place.clamp(_tiles.area.position, _tiles.area.end - Vector2i.ONE))
	if is_open(start) and is_free.call(start):
		return start
	if _open_cells == 0:  # Or every unit on a cleared layer would search all of it.
		return Unit.NONE
	var ground := board.ground
	var seen := PackedByteArray()
	seen.resize(ground.size())
	seen[start] = 1
	var ring := PackedInt32Array([start])
	var walls_met := PackedInt32Array()
	while ring:
		var next := PackedInt32Array()
		var found := Unit.NONE
		var least := INF
		for from in ring:
			for offset in board.offsets:
				var cell := from + offset
				if seen[cell]:
					continue
				seen[cell] = 1
				if ground[cell] != DistanceMap.WALL:
					next.append(cell)
					if is_free.call(cell) and is_open(cell):
						var away := place_of(cell).distance_to(side)
						if away < least:
							least = away
							found = cell
				elif bounds.has_point(place_of(cell)):
					(next if ground[from] == DistanceMap.WALL else walls_met).append(cell)
		if found != Unit.NONE:
			return found
		ring = next
		if ring.is_empty():
			ring = walls_met
			walls_met = PackedInt32Array()
	return Unit.NONE


func _follower_of(unit: Unit) -> Unit:
	for offset in board.offsets:
		var other := board.occupants[unit.cell + offset]
		if other and other != unit and other.target == unit.cell:
			return other
	return null
