@tool
extends RefCounted
## Where gdgym's Python side is kept, and the editor settings that say otherwise.

const PYTHON_SETTING := "gdgym/python"
const PIP_SETTING := "gdgym/pip_options"
const ADDON := "res://addons/gdgym"
# Elsewhere PyPI's own torch is the small one. On Linux it brings several GB of CUDA.
const CPU_TORCH := "--extra-index-url=https://download.pytorch.org/whl/cpu"


## Makes the settings show in Editor Settings. Their values are left as they are.
static func add_settings() -> void:
	add_setting(PYTHON_SETTING, "", PROPERTY_HINT_GLOBAL_FILE)
	var options := PackedStringArray([CPU_TORCH] if OS.has_feature("linux") else [])
	add_setting(PIP_SETTING, options, PROPERTY_HINT_NONE)


## The addon's version, which gdgym must have too.
static func version() -> String:
	var plugin := ConfigFile.new()
	plugin.load(ADDON.path_join("plugin.cfg"))
	return plugin.get_value("plugin", "version", "")


static func user_folder() -> String:
	return OS.get_cache_dir().path_join("gdgym")


## One for each version, so that updating one project's addon breaks no other project.
static func environment() -> String:
	return user_folder().path_join("environments").path_join(version())


static func private_python() -> String:
	var program := "Scripts/python.exe" if OS.has_feature("windows") else "bin/python"
	return environment().path_join(program)


## Exists only once an installation has run to its end.
static func complete_mark() -> String:
	return environment().path_join("complete")


## The Python that last ran `gdgym init`, or nothing.
static func noted_python() -> String:
	var note := user_folder().path_join("python.txt")
	return FileAccess.get_file_as_string(note) if FileAccess.file_exists(note) else ""


## What pip is to install: the addon's wheel, or the repository around the project. Else nothing.
static func package() -> String:
	var wheel := ADDON.path_join("server/gdgym-%s-py3-none-any.whl" % version())
	if FileAccess.file_exists(wheel):
		return ProjectSettings.globalize_path(wheel)
	var above := ProjectSettings.globalize_path("res://").trim_suffix("/").get_base_dir()
	return above if FileAccess.file_exists(above.path_join("server/gdgym/__init__.py")) else ""


## The programs of this name on the PATH, except any that the project brought with it.
static func on_path(program: String) -> PackedStringArray:
	var windows := OS.has_feature("windows")
	var project := ProjectSettings.globalize_path("res://").to_lower()
	var found := PackedStringArray()
	for folder in OS.get_environment("PATH").split(";" if windows else ":", false):
		var path := folder.path_join(program + (".exe" if windows else "")).simplify_path()
		if path.is_absolute_path() and not path.to_lower().begins_with(project):
			if FileAccess.file_exists(path) and path not in found:
				found.append(path)
	return found


static func add_setting(key: String, default: Variant, hint: PropertyHint) -> void:
	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(key):
		settings.set_setting(key, default)
	settings.set_initial_value(key, default, false)
	settings.add_property_info({"name": key, "type": typeof(default), "hint": hint})
