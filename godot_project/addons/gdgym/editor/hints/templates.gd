@tool
extends RefCounted
## Offers script templates for agents and groups.
##
## They go in the editor's own folder, which leaves the project as it is. Godot lists them only for
## a script that extends one of these classes.

const SOURCES: Dictionary[String, String] = {
	"RLAgent": "res://addons/gdgym/editor/hints/templates/agent.txt",
	"RLGroup": "res://addons/gdgym/editor/hints/templates/group.txt",
}
const FILE := "gdgym.gd"


## A template that is there already is left alone, since the developer may have changed it.
static func install() -> void:
	var all := EditorInterface.get_editor_paths().get_config_dir().path_join("script_templates")
	for base in SOURCES:
		var folder := all.path_join(base)
		var path := folder.path_join(FILE)
		if FileAccess.file_exists(path) or DirAccess.make_dir_recursive_absolute(folder) != OK:
			continue
		var file := FileAccess.open(path, FileAccess.WRITE)
		if file:
			file.store_string(FileAccess.get_file_as_string(SOURCES[base]))
