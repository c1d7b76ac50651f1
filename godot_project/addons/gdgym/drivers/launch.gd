@tool
extends RefCounted
## What gdgym, or godot-rl, asked of this run of the game. docs/protocol.md lists the settings.

const VARIABLE := "GDGYM_LAUNCH"
## A project sets this to let its release exports be trained, and take models and parameters.
const OPT_IN := "gdgym/allow_training_in_release"
const WAITING_FILE := "gdgym/waiting.json"
## Godot does not tell a game that it was given --fixed-fps.
const FIXED_FPS_MARKER := "--gdgym-fixed-fps"
## Its scripts are loaded only when godot-rl trains the game.
const GODOT_RL := "res://addons/gdgym/drivers/godot_rl/"

static var settings := _load()


static func setting(key: String, default: Variant) -> Variant:
	return settings.get(key, default)


## Whether the settings may take control of the game, and not merely watch it.
static func is_allowed() -> bool:
	return OS.is_debug_build() or ProjectSettings.get_setting(OPT_IN, false)


## Whether a person sees the game. gdgym also opens windows just to render camera sensors.
static func is_watched() -> bool:
	var working := OS.has_environment(VARIABLE) and (settings.has("port") or settings.has("steps"))
	return DisplayServer.get_name() != "headless" and (not working or setting("overlay", false))


static func arena_count(training_copies: int) -> int:
	var many := settings.has("port") or settings.has("max_arenas")
	var copies: int = setting("arenas", training_copies if many else 1)
	return clampi(copies, 1, setting("max_arenas", maxi(copies, 1)))


## The settings of a server that is waiting for the Play button, as JSON. Empty if none is.
static func waiting() -> String:
	var path := OS.get_cache_dir().path_join(WAITING_FILE)
	# The server touches the file while it waits, so an old one was left by a killed server.
	if FileAccess.file_exists(path):
		if Time.get_unix_time_from_system() - FileAccess.get_modified_time(path) < 5.0:
			return FileAccess.get_file_as_string(path)
	return ""


static func _load() -> Dictionary:
	var text := OS.get_environment(VARIABLE)
	var by_godot_rl := text.is_empty() and _has_flag("--env_seed=") and _has_flag("--port=")
	if text.is_empty() and OS.has_feature("editor_runtime"):
		text = waiting()
	var parsed: Variant = JSON.parse_string(text) if text else null
	if by_godot_rl:  # It always passes both. A port alone may be the game's own.
		parsed = load(GODOT_RL + "flags.gd").settings_of(OS.get_cmdline_args())
	if not parsed is Dictionary:
		return {}
	if not is_allowed():
		for key: String in ["port", "models", "params"]:
			if parsed.get(key):
				return {"refused": true}
	return parsed


static func _has_flag(start: String) -> bool:
	for argument in OS.get_cmdline_args():
		if argument.begins_with(start):
			return true
	return false
