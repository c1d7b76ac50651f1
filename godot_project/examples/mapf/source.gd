extends RefCounted
## Finds each episode's problem: the one given, that of the files, or a random one.

const Checks := preload("checks.gd")
const Generator := preload("generator.gd")
const Launch := preload("res://addons/gdgym/drivers/launch.gd")
const Layout := preload("layout.gd")
const MapFile := preload("map_file.gd")
const ScenarioFile := preload("scenario_file.gd")

const DEFAULT_AGENTS := 64

# Shared by all arenas, so that each file is read once. Null stands for a file with an error.
static var _maps: Dictionary[String, Layout] = {}
static var _scenarios: Dictionary[Array, ScenarioFile] = {}


## Returns null after an error. `given` may be null.
static func next(given: Layout) -> Layout:
	var map_path := RLParams.get_string("map", "")
	var scenario_path := RLParams.get_string("scen", "")
	if scenario_path and not map_path:
		Checks.refuse('The parameter "scen" needs "map" too. Add --param map=FILE.')
		return null
	var map := _map(map_path) if map_path else null
	var scenario := _scenario(scenario_path, map) if scenario_path and map else null
	if (map_path and not map) or (scenario_path and not scenario):
		return null
	var generator := Generator.new(scenario.agent_count() if scenario else DEFAULT_AGENTS)
	if not generator.check_params():
		return null
	var layout := given
	if layout == null:
		layout = scenario.take(generator.agents) if scenario else generator.generate(map)
	return layout if layout and layout.check_size(layout.starts.size()) else null


static func _map(path: String) -> Layout:
	if not _maps.has(path):
		var file := MapFile.new()
		_maps[path] = file.layout if file.read(_locate(path)) else null
	return _maps[path]


static func _scenario(path: String, map: Layout) -> ScenarioFile:
	if not _scenarios.has([path, map]):
		var file := ScenarioFile.new(map)
		_scenarios[[path, map]] = file if file.read(_locate(path)) else null
	return _scenarios[[path, map]]


# Godot changes to the project's folder as it starts, and does not say where it came from.
static func _locate(path: String) -> String:
	var folder: String = Launch.setting("folder", "res://")
	return path if path.is_absolute_path() else folder.path_join(path)
