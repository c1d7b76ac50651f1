extends RefCounted
## Makes a random problem from the scene's parameters.

const Layout := preload("layout.gd")


static func generate() -> Layout:
	var layout := Layout.new()
	layout.width = clampi(RLParams.get_int("size", 32), 2, Layout.MAX_SIDE)
	layout.height = layout.width
	_scatter_walls(layout)
	var free := layout.walls.count(0)
	var most := maxi(roundi(free * RLParams.get_float("crowding", 1.0)), 1)
	_place_agents(layout, clampi(RLParams.get_int("agents", 64), 1, mini(most, free)))
	return layout


static func _scatter_walls(layout: Layout) -> void:
	var random := RandomNumberGenerator.new()
	var wall_seed := RLParams.get_int("wall_seed", 0)
	random.seed = wall_seed if wall_seed else randi()
	var density := RLParams.get_float("density", 0.15)
	var peak := RLParams.get_float("density_peak", -1.0)
	if peak >= 0.0:
		density = _triangular(minf(peak, density), density, random.randf())
	var walls := layout.walls
	walls.resize(layout.width * layout.height)
	for cell in walls.size():
		if random.randf() < density:
			walls[cell] = Layout.WALL
	if not walls.has(0):
		walls[0] = 0


# From 0 to `top`.
static func _triangular(peak: float, top: float, uniform: float) -> float:
	if uniform * top < peak:
		return sqrt(uniform * top * peak)
	return top - sqrt((1.0 - uniform) * top * (top - peak))


# A region is chosen by its size, and then a start and a goal within it.
static func _place_agents(layout: Layout, count: int) -> void:
	var seen := layout.walls.duplicate()
	var regions: Array[PackedInt32Array] = []
	var cells := PackedInt32Array()
	var ends := PackedInt32Array()
	var first := seen.find(0)
	while first >= 0:
		regions.append(layout.flood(first, seen))
		cells.append_array(regions[-1])
		ends.append(cells.size())
		first = seen.find(0, first)
	var taken: Dictionary[int, bool] = {}
	while taken.size() < count:
		taken[randi() % cells.size()] = true
	for index in taken:
		var unused := regions[ends.bsearch(index, false)]
		var pick := randi() % unused.size()
		layout.starts.append(cells[index])
		layout.goals.append(unused[pick])
		unused[pick] = unused[-1]
		unused.resize(unused.size() - 1)
