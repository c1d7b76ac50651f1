extends RefCounted
## Makes a random problem from the scene's parameters, which it reads as it is created.

const Checks := preload("checks.gd")
const Layout := preload("layout.gd")
const Maze := preload("maze.gd")

## How many are asked for. A random world has fewer if they would crowd it.
var agents: int

var _side := RLParams.get_int("size", 32)
var _wall_seed := RLParams.get_int("wall_seed", 0)
var _seed := _wall_seed if _wall_seed else randi()
var _density := RLParams.get_float("density", 0.15)
var _peak := RLParams.get_float("density_peak", -1.0)
var _is_maze := RLParams.get_string("walls", "random", ["random", "maze"]) == "maze"
var _crowding := RLParams.get_float("crowding", 1.0)


func _init(default_agents: int) -> void:
	agents = RLParams.get_int("agents", default_agents)


func check_params() -> bool:
	return (
		Checks.param("size", _side, _side >= 2 and _side <= Layout.MAX_SIDE, "from 2 to 2,048")
		and Checks.param("density", _density, _density >= 0 and _density < 1, "from 0 to below 1")
		and Checks.param("density_peak", _peak, _peak < 1, "below 1, or negative for none")
		and Checks.param(
			"crowding", _crowding, _crowding > 0 and _crowding <= 1, "above 0, up to 1"
		)
		and Checks.param("agents", agents, agents >= 1, "at least 1")
	)


## On the walls of `map`, or if that is null on random ones. Returns null after an error.
func generate(map: Layout) -> Layout:
	var layout := map.without_agents() if map else _scatter_walls()
	var free := layout.walls.count(0)
	if free == 0:
		Checks.refuse("The map has no free cell for an agent to stand on. Name another map.")
		return null
	var count := clampi(roundi(free * _crowding), 1, agents)
	if not layout.check_size(count):
		return null
	_place_agents(layout, count)
	return layout


func _scatter_walls() -> Layout:
	var random := RandomNumberGenerator.new()
	random.seed = _seed
	var density := _density
	if _peak >= 0.0:
		density = _triangular(minf(_peak, density), density, random.randf())
	var layout := Layout.new()
	layout.width = _side
	layout.height = _side
	if _is_maze:
		layout.walls = Maze.walls(_side, density, random)
		return layout
	var walls := layout.walls
	walls.resize(_side * _side)
	for cell in walls.size():
		if random.randf() < density:
			walls[cell] = Layout.WALL
	if not walls.has(0):
		walls[0] = 0
	return layout


# From 0 to `top`.
static func _triangular(peak: float, top: float, uniform: float) -> float:
	if uniform * top < peak:
		return sqrt(uniform * top * peak)
	return top - sqrt((1.0 - uniform) * top * (top - peak))


# A region is chosen by its size, and then a start and a goal within it.
static func _place_agents(layout: Layout, count: int) -> void:
	var regions := layout.regions()
	var cells := PackedInt32Array()
	var ends := PackedInt32Array()
	for region in regions:
		cells.append_array(region)
		ends.append(cells.size())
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
