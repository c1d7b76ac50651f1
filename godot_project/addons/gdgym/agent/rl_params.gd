class_name RLParams
extends RefCounted
## Settings of a scene that [code]gdgym --param NAME=VALUE[/code] can change.
##
## Each method returns its default unless the parameter was given. Read every parameter at least
## once by the first decision, for instance in [code]_ready()[/code]: one that is given but not read
## is taken for a typing mistake.
## [br]A config can randomise a parameter. Each read then draws a new value, so read it in
## [method RLAgent._begin_episode] to vary it by episode.

const _Launch := preload("../drivers/launch.gd")
const _Problem := preload("problem.gd")

## What the scene has read so far, with the defaults.
static var known: Dictionary[String, Variant] = {}


## A number.
static func get_float(param: String, default: float) -> float:
	var text := _given(param, default)
	if text.is_valid_float():
		return text.to_float()
	return _refuse(param, text, "a number", default)


## A whole number.
static func get_int(param: String, default: int) -> int:
	var text := _given(param, default, true)
	if text.is_valid_float() and text.to_float() == roundf(text.to_float()):
		return text.to_int() if text.is_valid_int() else int(text.to_float())
	return _refuse(param, text, "a whole number", default)


## Either [code]true[/code] or [code]false[/code].
static func get_bool(param: String, default: bool) -> bool:
	return get_string(param, str(default), ["true", "false"]) == "true"


## Text. If there are [param choices], it is one of them, given in any letter case.
static func get_string(param: String, default: String, choices: PackedStringArray = []) -> String:
	var text := _given(param, default)
	if choices.is_empty():
		return text if text else default
	for option in choices:
		if option.nocasecmp_to(text) == 0:
			return option
	return _refuse(param, text, "one of " + ", ".join(choices), default)


## Reports a parameter that was given, and that the scene has not read.
static func check_all_read() -> void:
	for param: String in _Launch.setting("params", {}):
		if known.has(param):
			continue
		var hint := "It reads none. Read it with RLParams, by the first decision."
		if known:
			var names := known.keys()
			names.sort_custom(
				func(a: String, b: String) -> bool: return a.similarity(param) > b.similarity(param)
			)
			hint = 'Did you mean "%s"? It reads: %s.' % [names[0], ", ".join(known.keys())]
		_Problem.raise('The scene has no parameter "%s". %s' % [param, hint])


static func _given(param: String, default: Variant, whole := false) -> String:
	known[param] = default
	var given: Variant = _Launch.setting("params", {}).get(param, "")
	if given is Array:
		return given.pick_random()
	if given is Dictionary:
		if whole:
			return str(randi_range(ceili(given.min), floori(given.max)))
		return str(randf_range(given.min, given.max))
	return given


static func _refuse(param: String, text: String, wanted: String, default: Variant) -> Variant:
	if text:
		_Problem.raise('The parameter "%s" is "%s", but must be %s.' % [param, text, wanted])
	return default
