extends "text_file.gd"
## Reads a .scen file of the MovingAI benchmark, as the server does.

const Layout := preload("layout.gd")

const COLUMNS := "bucket, map, width, height, start x, start y, goal x, goal y, distance"

var _map: Layout
# For each cell: a number that it shares with those it can reach.
var _regions := PackedInt32Array()
var _first_agent := 0
# By cell: the index of the line that has it. They hold the lines checked so far, in order.
var _starts: Dictionary[int, int] = {}
var _goals: Dictionary[int, int] = {}


func _init(map: Layout) -> void:
	_map = map
	_regions.resize(map.walls.size())
	for region in map.regions():
		for cell in region:
			_regions[cell] = region[0]


func read(path: String) -> bool:
	if not super(path):
		return false
	if lines[0].to_lower().begins_with("version"):
		if not RegEx.create_from_string(r"(?i)^version\s+1(\.0*)?$").search(lines[0]):
			return refuse(0, "'%s' is not supported" % lines[0].left(40), "Use version 1.")
		_first_agent = 1
	if agent_count() == 0:
		return refuse(-1, "the scenario has no agents", "Add lines of %s." % COLUMNS)
	return _check_columns(_first_agent)  # So that the wrong kind of file is not called too short.


func agent_count() -> int:
	return lines.size() - _first_agent


## The problem of the first `agents` lines, or null after an error. Later lines are not checked.
func take(agents: int) -> Layout:
	if agents > agent_count():
		var cause := "the scenario ends after %d agents, but %d were asked for"
		var remedy := "Ask for at most %d, or add lines." % agent_count()
		refuse(-1, cause % [agent_count(), agents], remedy)
		return null
	for index in range(_first_agent + _starts.size(), _first_agent + agents):
		if not (_check_columns(index) and _read_agent(index)):
			return null
	var layout := _map.without_agents()
	layout.starts = _starts.keys().slice(0, agents)
	layout.goals = _goals.keys().slice(0, agents)
	return layout


# Counted from the right, as the map's name may have spaces.
func _number_columns(index: int) -> PackedStringArray:
	return words(index).slice(-7, -1)


func _check_columns(index: int) -> bool:
	var remedy := "Give %s." % COLUMNS
	if words(index).size() < 9:
		return refuse(index, "expected 9 columns, not %d" % words(index).size(), remedy)
	for word in _number_columns(index):
		if not is_whole(word):
			return refuse(index, "'%s' is not a whole number" % word.left(40), remedy)
	return true


func _read_agent(index: int) -> bool:
	var columns := _number_columns(index)
	var size := Vector2i(int(columns[0]), int(columns[1]))
	var start := Vector2i(int(columns[2]), int(columns[3]))
	var goal := Vector2i(int(columns[4]), int(columns[5]))
	if size != Vector2i(_map.width, _map.height):
		var cause := "this is for a map %d wide and %d high, but the map is %d wide and %d high"
		cause %= [size.x, size.y, _map.width, _map.height]
		return refuse(index, cause, "Use the map that the scenario names.")
	if not (_check_free(index, "start", start) and _check_free(index, "goal", goal)):
		return false
	if not (_check_own(index, "start", start, _starts) and _check_own(index, "goal", goal, _goals)):
		return false
	if _regions[_cell(start)] != _regions[_cell(goal)]:
		var cause := "the goal %s is unreachable from the start %s" % [goal, start]
		return refuse(index, cause, "Move one of them: there are no diagonal moves.")
	_starts[_cell(start)] = index
	_goals[_cell(goal)] = index
	return true


func _check_free(index: int, role: String, place: Vector2i) -> bool:
	if not Rect2i(0, 0, _map.width, _map.height).has_point(place):
		var remedy := "Keep x from 0 to %d and y from 0 to %d." % [_map.width - 1, _map.height - 1]
		return refuse(index, "the %s %s is off the map" % [role, place], remedy)
	if _map.walls[_cell(place)] == Layout.WALL:
		var remedy := "Move it to a free cell: x is the column and y the row, from 0."
		return refuse(index, "the %s %s is in a wall" % [role, place], remedy)
	return true


func _check_own(index: int, role: String, place: Vector2i, taken: Dictionary[int, int]) -> bool:
	if not taken.has(_cell(place)):
		return true
	var first := numbers[taken[_cell(place)]]
	var cause := "the %s %s is also the %s on line %d" % [role, place, role, first]
	return refuse(index, cause, "Give each agent its own %s." % role)


func _cell(place: Vector2i) -> int:
	return place.y * _map.width + place.x
