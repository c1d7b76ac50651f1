extends RefCounted
## A path-finding problem: the walls, and each agent's start and goal. A cell is y * width + x.

const Checks := preload("checks.gd")
const Layout := preload("layout.gd")

const WALL := 255
## The most that the scene plays. Each agent keeps a trail the size of the map.
const MAX_SIDE := 2048
const MAX_AGENTS := 1 << 16
const MAX_CELLS_TIMES_AGENTS := 1 << 30

var width := 0
var height := 0
## WALL or 0 for each cell.
var walls := PackedByteArray()
var starts := PackedInt32Array()
var goals := PackedInt32Array()


## As the server reads and writes it: the three counts, the starts, the goals and the walls.
func to_bytes() -> PackedByteArray:
	return (
		(PackedInt32Array([width, height, starts.size()]) + starts + goals).to_byte_array() + walls
	)


func read_bytes(bytes: PackedByteArray) -> void:
	width = bytes.decode_s32(0)
	height = bytes.decode_s32(4)
	var span := 4 * bytes.decode_s32(8)
	starts = bytes.slice(12, 12 + span).to_int32_array()
	goals = bytes.slice(12 + span, 12 + 2 * span).to_int32_array()
	walls = bytes.slice(12 + 2 * span)


func cells_of(places: PackedVector2Array) -> PackedInt32Array:
	var cells := PackedInt32Array()
	for place in places:
		cells.append(int(place.y) * width + int(place.x))
	return cells


func place_of(cell: int) -> Vector2:
	return Vector2(cell % width, floori(cell / float(width)))


## It shares these walls.
func without_agents() -> Layout:
	var layout := Layout.new()
	layout.width = width
	layout.height = height
	layout.walls = walls
	return layout


## Whether the scene can play this map with so many agents. If not, that is an error.
func check_size(agents: int) -> bool:
	var sides := "%d x %d" % [width, height]
	if maxi(width, height) > MAX_SIDE:
		return Checks.refuse("The map is %s, but no side may be over %d." % [sides, MAX_SIDE])
	var most := mini(floori(MAX_CELLS_TIMES_AGENTS / float(width * height)), MAX_AGENTS)
	var text := "%d agents are too many for a map of %s. Ask for at most %d."
	return agents <= most or Checks.refuse(text % [agents, sides, most])


## The free cells, in groups that can reach each other.
func regions() -> Array[PackedInt32Array]:
	var found: Array[PackedInt32Array] = []
	var seen := walls.duplicate()
	var first := seen.find(0)
	while first >= 0:
		found.append(_flood(first, seen))
		first = seen.find(0, first)
	return found


# The cells that can be reached from `first`. They are set to WALL in `seen`, a copy of the walls.
func _flood(first: int, seen: PackedByteArray) -> PackedInt32Array:
	var region := PackedInt32Array([first])
	var last_row := walls.size() - width
	seen[first] = WALL
	for cell in region:  # It grows meanwhile.
		var x := cell % width
		if x > 0 and seen[cell - 1] == 0:
			seen[cell - 1] = WALL
			region.append(cell - 1)
		if x + 1 < width and seen[cell + 1] == 0:
			seen[cell + 1] = WALL
			region.append(cell + 1)
		if cell >= width and seen[cell - width] == 0:
			seen[cell - width] = WALL
			region.append(cell - width)
		if cell < last_row and seen[cell + width] == 0:
			seen[cell + width] = WALL
			region.append(cell + width)
	return region
