@tool
extends EditorPlugin
## Does to a setup view what test_installing.py asks, and prints what the view then shows.

const SetupView := preload("res://addons/gdgym/editor/setup/setup_view.gd")

var _view: SetupView
var _found := PackedStringArray()
var _uv := ["", ""]


func _ready() -> void:
	await EditorInterface.get_resource_filesystem().filesystem_changed
	while true:
		await get_tree().process_frame
		var request: Variant = JSON.parse_string(OS.read_string_from_stdin(1 << 16))
		if request == null:
			break
		await callv("_do_" + request[0], request.slice(1))
		print("view ", JSON.stringify(_describe()))
	get_tree().quit()


func _do_variable(variable: String, value: String) -> void:
	OS.set_environment(variable, value)


func _do_setting(key: String, value: Variant) -> void:
	EditorInterface.get_editor_settings().set_setting(key, value)


func _do_uv(url: String, sha256: String) -> void:
	_uv = [url, sha256]


func _do_enable() -> void:
	EditorInterface.set_plugin_enabled("gdgym", true)


func _do_open() -> void:
	_do_close()
	_view = SetupView.new()
	_view.found.connect(func(command: PackedStringArray) -> void: _found = command)
	EditorInterface.get_base_control().add_child(_view)
	await _settle()


func _do_close() -> void:
	_found = []
	if _view:
		_view.free()


func _do_press(text: String, until := "") -> void:
	_view.installer.uv.url = _uv[0]
	_view.installer.uv.sha256 = _uv[1]
	for button: Button in _shown("Button"):
		if button.text == text:
			button.pressed.emit()
	await _settle(until)


func _do_choose(path: String) -> void:
	_view.find_children("", "EditorFileDialog", false, false)[0].file_selected.emit(path)
	await _settle()


func _settle(until := "") -> void:
	while _view.visible and _view.state != SetupView.State.MISSING:
		if until and until in _describe().text:
			return
		await get_tree().process_frame


func _shown(type: String) -> Array[Node]:
	if not _view:
		return []
	return _view.find_children("", type, true, false).filter(
		func(node: Control) -> bool:
			return node.is_visible_in_tree() and node.get_window() == _view.get_window()
	)


func _describe() -> Dictionary:
	var text_of := func(node: Node) -> String: return node.text
	return {
		"found": _found,
		"text": "\n".join((_shown("Label") + _shown("TextEdit")).map(text_of)),
		"buttons": _shown("Button").map(text_of),
		"enabled": EditorInterface.is_plugin_enabled("gdgym"),
		"uv_version": SetupView.Installer.Uv.VERSION,
	}
