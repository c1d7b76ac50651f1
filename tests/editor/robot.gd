@tool
extends EditorPlugin
## Works the editor for driving.py: runs each line that it is sent, and answers with its value.

var _peer := StreamPeerTCP.new()
var _busy := false


func _enter_tree() -> void:
	if OS.has_environment("ROBOT_PORT"):
		_peer.connect_to_host("127.0.0.1", OS.get_environment("ROBOT_PORT").to_int())


func _process(_delta: float) -> void:
	_peer.poll()
	if _busy or _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return
	if (
		_peer.get_available_bytes() > 0
		and not EditorInterface.get_resource_filesystem().is_scanning()
	):
		_busy = true
		var script := GDScript.new()
		script.source_code = _peer.get_utf8_string()
		var answer := ""
		if script.reload() == OK:
			var snippet: RefCounted = script.new()
			answer = JSON.stringify(await snippet.run(self))
		_peer.put_data((answer + "\n").to_utf8_buffer())
		_busy = false


## The panel's control of this name.
func part(part_name: String) -> Control:
	var panel := get_tree().root.find_child("TrainingPanel", true, false)
	return panel.find_child(part_name, true, false) if panel else null


func show_panel() -> void:
	part("Train").find_parent("Training").make_visible()
	await settle()


func click(control: Control, at := control.size / 2.0) -> void:
	hover(control, at)
	for pressed: bool in [true, false]:
		var event := InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.pressed = pressed
		event.position = control.get_global_transform() * at
		Input.parse_input_event(event)
	await settle()


func hover(control: Control, at: Vector2) -> void:
	var event := InputEventMouseMotion.new()
	event.position = control.get_global_transform() * at
	Input.parse_input_event(event)


## Clicks a column of a run in the list.
func click_run(run_name: String, column: int) -> void:
	var list: Tree = part("Runs")
	list.show()
	await settle()
	for item in list.get_root().get_children():
		if item.get_text(1) == run_name:
			await click(list, list.get_item_area_rect(item, column).get_center())


## Feels for the first link in a text, and clicks it.
func click_link(label: RichTextLabel) -> void:
	await settle()
	for y in range(4, int(label.size.y), 8):
		for x in range(4, int(label.size.x), 16):
			hover(label, Vector2(x, y))
			Input.flush_buffered_events()
			if label.get_cursor_shape(Vector2(x, y)) == Control.CURSOR_POINTING_HAND:
				await click(label, Vector2(x, y))
				return


## Takes a name such as "Ctrl+Z".
func press(keys: String) -> void:
	for pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = OS.find_keycode_from_string(keys.split("+")[-1])
		event.command_or_control_autoremap = "Ctrl" in keys
		event.shift_pressed = "Shift" in keys
		event.pressed = pressed
		Input.parse_input_event(event)
	await settle()


## One of the editor's own buttons, by its icon.
func editor_button(icon: StringName) -> Button:
	var base := EditorInterface.get_base_control()
	for button: Button in base.find_children("*", "Button", true, false):
		if button.icon == base.get_theme_icon(icon, &"EditorIcons") and button.is_visible_in_tree():
			return button
	return null


func screenshot(path: String, control: Control) -> void:
	await settle()
	RenderingServer.force_draw()
	var image := get_viewport().get_texture().get_image()
	image.get_region(control.get_global_rect()).save_png(path)


func settle() -> void:
	for _frame in 3:
		await get_tree().process_frame
