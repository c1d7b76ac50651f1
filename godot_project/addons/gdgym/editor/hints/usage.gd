@tool
extends RefCounted
## Knows whether the rest of the project may add to a scene. Answers are kept until files change.

const OwnCode := preload("../../agent/own_code.gd")

var _instanced: Dictionary[String, bool] = {}
var _matched: Dictionary[String, bool] = {}


func forget() -> void:
	_instanced.clear()
	_matched.clear()


## Whether another scene has an instance of this one, or inherits from it.
func is_instanced(scene: String) -> bool:
	if not _instanced.has(scene):
		_instanced[scene] = scene != "" and _files(&"PackedScene").any(_instances.bind(scene))
	return _instanced[scene]


## Whether any of the developer's scripts matches a regular expression.
func has_code(pattern: String) -> bool:
	if not _matched.has(pattern):
		var regex := RegEx.create_from_string(pattern)
		_matched[pattern] = _files(&"GDScript").any(
			func(path: String) -> bool:
				return regex.search(FileAccess.get_file_as_string(path)) != null
		)
	return _matched[pattern]


static func _instances(outer: String, scene: String) -> bool:
	var uid := ResourceUID.path_to_uid(scene)
	var named := Array(ResourceLoader.get_dependencies(outer)).any(
		func(entry: String) -> bool: return entry.ends_with(scene) or entry.begins_with(uid + "::")
	)
	var packed: PackedScene = load(outer) if named else null
	if packed:
		var state := packed.get_state()
		for i in state.get_node_count():
			var instance := state.get_node_instance(i)
			if instance and instance.resource_path == scene:
				return true
	return false


static func _files(type: StringName) -> Array[String]:
	var paths: Array[String] = []
	var folders := [EditorInterface.get_resource_filesystem().get_filesystem()]
	while folders:
		var folder: EditorFileSystemDirectory = folders.pop_back()
		for i in folder.get_subdir_count():
			folders.append(folder.get_subdir(i))
		for i in folder.get_file_count():
			var path := folder.get_file_path(i)
			if folder.get_file_type(i) == type and not OwnCode.is_in_addon(path):
				if FileAccess.file_exists(path):
					paths.append(path)
	return paths
