@tool
extends RefCounted
## Copies a run's models into the project, and gives them to the agents that they were trained for.

const AgentFinder := preload("agent_finder.gd")
const Messages := preload("messages.gd")

const NO_AGENT := (
	'Copied the model to %s, but found no agent of the behavior "%s" in %s. If a script spawns '
	+ "it, open the agent's own scene and drag the file onto its Model. If a script builds it, "
	+ 'set agent.model = load("%s") there.'
)


## `files` has each behaviour's `.onnx` file. The copies go beside the scene.
static func use(files: Dictionary[String, String], scene: String, messages: Messages) -> void:
	var models: Dictionary[String, RLModel] = {}
	for behavior in files:
		var model := _import(files[behavior], scene.get_base_dir())
		if model == null:
			var text := "Cannot import %s into %s. Is that folder read-only, or ignored by Godot?"
			messages.say(text % [files[behavior].get_file(), scene.get_base_dir()], "Error")
			return
		models[behavior] = model
	var unused := models.duplicate()
	var places := AgentFinder.new().find(scene)
	for file in places:
		var wanted: Dictionary[NodePath, RLModel] = {}
		for path: NodePath in places[file]:
			if places[file][path] in models:
				wanted[path] = models[places[file][path]]
				unused.erase(places[file][path])
		if wanted:
			await _assign(file, wanted, messages)
	for behavior: String in unused:
		var path := models[behavior].resource_path
		messages.say(NO_AGENT % [path, behavior, scene.get_file(), path], "Warning")


# A file that differs is never replaced, so that undo brings the earlier model back.
static func _import(source: String, folder: String) -> RLModel:
	var bytes := FileAccess.get_file_as_bytes(source)
	var path := folder.path_join(source.get_file())
	var number := 1
	while FileAccess.file_exists(path) and FileAccess.get_file_as_bytes(path) != bytes:
		number += 1
		path = folder.path_join("%s_%d.onnx" % [source.get_file().get_basename(), number])
	if not FileAccess.file_exists(path):
		var file := FileAccess.open(path, FileAccess.WRITE) if bytes else null
		if file == null or not file.store_buffer(bytes):
			return null
		file.close()
	var project := EditorInterface.get_resource_filesystem()
	project.update_file(path)
	project.reimport_files([path])
	return load(path) as RLModel if ResourceLoader.exists(path) else null


static func _assign(
	file: String, wanted: Dictionary[NodePath, RLModel], messages: Messages
) -> void:
	EditorInterface.open_scene_from_path(file)
	await Engine.get_main_loop().process_frame  # The editor finishes changing scenes late.
	var root := EditorInterface.get_edited_scene_root()
	if root == null or root.scene_file_path != file or not wanted.keys().all(root.has_node):
		messages.say("Cannot open %s to assign the model. Fix that scene first." % file, "Error")
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Use Trained Model", UndoRedo.MERGE_DISABLE, root)
	for path in wanted:
		var agent := root.get_node(path)
		# A change inside an instance is saved only if its children are editable.
		var instance := agent.owner
		while instance and instance != root:
			if not root.is_editable_instance(instance):
				history.add_do_method(root, &"set_editable_instance", instance, true)
				history.add_undo_method(root, &"set_editable_instance", instance, false)
			instance = instance.owner
		history.add_do_property(agent, &"model", wanted[path])
		history.add_undo_property(agent, &"model", agent.get(&"model"))
	history.commit_action()
	EditorInterface.save_scene()
	for path in wanted:
		var agent := root.name if path == ^"." else StringName(str(path))
		var text := "%s in %s now uses %s." % [agent, file.get_file(), wanted[path].resource_path]
		messages.say(text, "Success")
