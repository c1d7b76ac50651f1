@tool
extends MenuButton
## Picks the scene to train. Until one has been picked or trained, it follows the edited scene.

signal changed

## Empty if the project has no saved scene to offer.
var scene := ""

var _offered := PackedStringArray()


func _init() -> void:
	name = "Scene"
	flat = false
	theme_type_variation = &"Button"
	alignment = HORIZONTAL_ALIGNMENT_LEFT
	text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	custom_minimum_size.x = 170 * EditorInterface.get_editor_scale()
	about_to_popup.connect(_fill_menu)
	get_popup().id_pressed.connect(_on_id_pressed)


func refresh() -> void:
	var edited := EditorInterface.get_edited_scene_root()
	var settings := EditorInterface.get_editor_settings()
	var choices := _existing(
		[
			settings.get_project_metadata("gdgym", "scene", ""),
			edited.scene_file_path if edited else "",
			_main_scene(),
		]
	)
	var before := scene
	scene = choices[0] if choices else ""
	text = scene.get_file() if scene else "Pick a scene"
	tooltip_text = "The scene to train.\n" + scene
	if scene != before:
		changed.emit()


## Remembers it for this project.
func pick(path: String) -> void:
	if path:
		EditorInterface.get_editor_settings().set_project_metadata("gdgym", "scene", path)
		refresh()


func _fill_menu() -> void:
	_offered = _existing([scene, _main_scene()] + Array(EditorInterface.get_open_scenes()))
	var menu := get_popup()
	menu.clear()
	for path in _offered:
		menu.add_radio_check_item(path.trim_prefix("res://"))
		menu.set_item_checked(-1, path == scene)
	menu.add_separator()
	menu.add_item("Other Scene…", _offered.size())


func _on_id_pressed(id: int) -> void:
	if id < _offered.size():
		pick(_offered[id])
	else:
		EditorInterface.popup_quick_open(pick, [&"PackedScene"])


func _main_scene() -> String:
	var main: String = ProjectSettings.get_setting("application/run/main_scene", "")
	if main.begins_with("uid://") and not ResourceUID.has_id(ResourceUID.text_to_id(main)):
		return ""  # The first scan has yet to find it.
	return ResourceUID.ensure_path(main)


func _existing(paths: Array) -> PackedStringArray:
	var found := PackedStringArray()
	for path: String in paths:
		if path and path not in found and FileAccess.file_exists(path):
			found.append(path)
	return found
