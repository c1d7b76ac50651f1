@tool
extends RefCounted
## Turns the command line that godot-rl starts a game with into launch settings.

const MOST_SPEEDUP := 100000.0


## A value that cannot be used is described under "problem".
static func settings_of(arguments: PackedStringArray) -> Dictionary:
	var flags := {}
	for argument in arguments:
		if argument.begins_with("--") and "=" in argument:
			var parts := argument.substr(2).split("=", true, 1)
			flags[parts[0]] = parts[1]
	var settings := {"godot_rl": true, "params": {}}
	for flag: String in flags:
		var text: String = flags[flag]
		var wanted := ""
		match flag:
			"env_seed":
				settings.seed = text.to_int()
				wanted = "" if text.is_valid_int() else "a whole number"
			"port":
				settings.port = text.to_int()
				wanted = _unless_within(text, 65535)
			"action_repeat", "arenas":
				settings[flag] = text.to_int()
				wanted = _unless_within(text, 65536)
			"replace_forbidden":
				settings[flag] = text.to_lower() == "true"
				wanted = "" if text.to_lower() in ["true", "false"] else "true or false"
			"speedup":
				var factor := text.to_float() if text.is_valid_float() else 0.0
				if factor > 0.0 and factor <= MOST_SPEEDUP:
					settings.speedup = factor
				else:
					wanted = "above 0, and at most %d" % MOST_SPEEDUP
			_:
				settings.params[flag] = text
		if wanted:
			settings.erase(flag)
			settings.problem = '--%s is "%s", but must be %s.' % [flag, text, wanted]
	return settings


static func _unless_within(text: String, most: int) -> String:
	var fits := text.is_valid_int() and text.to_int() >= 1 and text.to_int() <= most
	return "" if fits else "a whole number from 1 to %d" % most
