extends RefCounted
## Keeps one driver for each model in use, and the models that the launch settings give.

## A given model's file has changed, and has been loaded again.
signal reloaded

const GdgymDriver := preload("gdgym_model_driver.gd")
const GodotRlDriver := preload("godot_rl_model_driver.gd")
const Launch := preload("launch.gd")
const ModelDriver := preload("model_driver.gd")

## A file's time counts whole seconds, so a shorter look could miss a second change.
const LOOK_MSEC := 1000

## By behaviour: what takes the place of the scene's own models. "" is for every agent.
var given: Dictionary[String, ModelDriver] = {}

# By the model's instance id. Weak, so that a model that has been swapped out can be freed.
var _in_use: Dictionary[int, WeakRef] = {}
# By path: the file's time when it was loaded, and when it was last looked at.
var _loaded: Dictionary[String, int] = {}
var _seen: Dictionary[String, int] = {}
var _next_look := 0


func load_given() -> void:
	for path: String in Launch.setting("models", []):
		_load(path)


## Loads each given file that has changed and has then been left alone, so is not half written.
func reload_changed() -> void:
	if Time.get_ticks_msec() < _next_look:
		return
	_next_look = Time.get_ticks_msec() + LOOK_MSEC
	for path in _loaded:
		var time := _time_of(path)
		if time != 0 and time != _loaded[path] and time == _seen.get(path):
			_load(path)
			reloaded.emit()
		_seen[path] = time


## Null if the agent has no model that works.
func driver_for(agent: RLAgent, behavior: String) -> ModelDriver:
	var driver: ModelDriver = given.get(behavior, given.get("")) if agent.trainable else null
	var model := driver.model if driver else agent.model
	if model == null or not model.is_loaded():
		return null
	var known: WeakRef = _in_use.get(model.get_instance_id())
	if known and known.get_ref():
		return known.get_ref()
	for id: int in _in_use.keys():
		if _in_use[id].get_ref() == null:
			_in_use.erase(id)
	if driver == null:
		driver = _new_driver(model)
	if Launch.settings.has("seed"):
		driver.random.seed = Launch.settings.seed + _in_use.size() + 1
	_in_use[model.get_instance_id()] = weakref(driver)
	return driver


## Has each driver seeded anew when it is next asked for.
func reset() -> void:
	_in_use.clear()


func _load(path: String) -> void:
	_loaded[path] = _time_of(path)
	var model := RLModel.load_file(path)
	if model:
		var driver := _new_driver(model)
		given[driver.behavior] = driver


static func _time_of(path: String) -> int:
	return FileAccess.get_modified_time(path) if FileAccess.file_exists(path) else 0


static func _new_driver(model: RLModel) -> ModelDriver:
	var ours := model.metadata.has(GdgymDriver.METADATA_KEY)
	return (GdgymDriver if ours else GodotRlDriver).new(model)
