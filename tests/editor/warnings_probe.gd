@tool
extends EditorPlugin
## Works the editor as res://job.json says, and prints what the Scene dock and the inspector show.

const Triangles := preload("res://addons/gdgym/editor/hints/triangles.gd")


func _ready() -> void:
	var files := EditorInterface.get_resource_filesystem()
	await _next_look()
	while files.is_scanning():
		await _next_look()
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	var seen := {}
	for scene: String in job.scenes:
		EditorInterface.open_scene_from_path(scene)
		await _next_look()
		seen[scene] = _rows()
	if job.has("fix"):
		var agent := EditorInterface.get_edited_scene_root().get_child(0)
		EditorInterface.inspect_object(agent)
		await _next_look()
		seen["banner"] = _banner()
		var script: Script = agent.get_script()
		script.source_code += job.fix
		ResourceSaver.save(script)
		await _next_look()
		seen["fixed"] = [_rows(), _banner()]
		seen["scripts"] = [await _extend("RLAgent"), await _extend("RLGroup")]
	print("SEEN ", JSON.stringify(seen))
	get_tree().quit()


# Hurries the addon's timer, and waits for it.
func _next_look() -> void:
	await get_tree().process_frame
	for timer: Timer in get_parent().find_children("*", "Timer", true, false):
		var script: Script = timer.get_parent().get_script()
		if script and script.resource_path.ends_with("hints/hints.gd"):
			timer.start(0.02)
			await timer.timeout
	await get_tree().process_frame


func _rows() -> Dictionary:
	var rows := {}
	var row := Triangles.find_tree().get_root()
	while row:
		var node := get_node(row.get_metadata(0))
		var at := row.get_button_by_id(0, Triangles.BUTTON)
		var text := row.get_button_tooltip_text(0, at) if at >= 0 else ""
		if node is RLArenas or node is RLCrowd:
			text += "".join(node._get_configuration_warnings())
		if text:
			rows[node.name] = text
		row = row.get_next_in_tree()
	return rows


func _banner() -> String:
	for label: Label in EditorInterface.get_inspector().find_children("*", "Label", true, false):
		if label.visible and label.text.begins_with("•"):
			return label.text
	return ""


func _extend(base: String) -> String:
	var dialog := ScriptCreateDialog.new()
	EditorInterface.get_base_control().add_child(dialog)
	dialog.config(base, "res://my_%s.gd" % base.to_snake_case())
	dialog.popup_centered()
	await _next_look()
	dialog.get_ok_button().pressed.emit.call_deferred()
	var script: Script = await dialog.script_created
	dialog.queue_free()
	return script.resource_path
