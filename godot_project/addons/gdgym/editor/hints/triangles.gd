@tool
extends Node
## Puts the yellow triangle on rows of the Scene dock.
##
## The editor has no API for this, so the dock's tree is found by class. If a later Godot builds
## the dock differently, nothing is drawn, and the inspector still shows the warnings.

# Far from the ids of the dock's own buttons, so the dock ignores a click on it.
const BUTTON := 7400
const GODOT_ICONS: Array[StringName] = [
	&"NodeWarning", &"NodeWarnings2", &"NodeWarnings3", &"NodeWarnings4Plus"
]

var _tree: Tree
var _warnings: Dictionary[int, String] = {}


## The tree of the Scene dock, or null.
static func find_tree() -> Tree:
	for dock in EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false):
		for editor in dock.find_children("*", "SceneTreeEditor", true, false):
			if editor.get_window() == dock.get_window():  # The others are in its dialogs.
				return editor.find_children("*", "Tree", false, false).pop_front()
	return null


func _ready() -> void:
	_tree = find_tree()
	if _tree:
		# The dock clears a row's buttons whenever it updates the row.
		_tree.draw.connect(_mark_all, CONNECT_DEFERRED)
		_tree.button_clicked.connect(_on_button_clicked)


func _exit_tree() -> void:
	display({})


## Takes the text for each node, by instance id.
func display(warnings: Dictionary[int, String]) -> void:
	var had_some := not _warnings.is_empty()
	_warnings = warnings
	_mark_all(had_some)


func _mark_all(even_if_none := false) -> void:
	if is_instance_valid(_tree) and (even_if_none or _warnings):
		var row := _tree.get_root()
		while row:
			_mark(row)
			row = row.get_next_in_tree()


# Changes only what differs, since each change draws the tree again.
func _mark(row: TreeItem) -> void:
	var path: Variant = row.get_metadata(0)
	var node := get_node_or_null(path) if path is NodePath else null
	var text: String = _warnings.get(node.get_instance_id(), "") if node else ""
	if text and _has_own_triangle(row):
		text = ""
	var at := row.get_button_by_id(0, BUTTON)
	if at >= 0 and row.get_button_tooltip_text(0, at) != text:
		row.erase_button(0, at)
		at = -1
	if at < 0 and text:
		row.add_button(0, _icon(GODOT_ICONS[0]), BUTTON, false, text)


func _has_own_triangle(row: TreeItem) -> bool:
	var icons := GODOT_ICONS.map(_icon)
	for i in row.get_button_count(0):
		if row.get_button_id(0, i) != BUTTON and row.get_button(0, i) in icons:
			return true
	return false


func _icon(icon: StringName) -> Texture2D:
	return _tree.get_theme_icon(icon, &"EditorIcons")


func _on_button_clicked(row: TreeItem, column: int, id: int, mouse_button: int) -> void:
	if id == BUTTON and mouse_button == MOUSE_BUTTON_LEFT:
		var dialog := AcceptDialog.new()
		dialog.title = "Node Configuration Warning!"
		dialog.dialog_text = row.get_button_tooltip_text(column, row.get_button_by_id(column, id))
		dialog.confirmed.connect(dialog.queue_free)
		dialog.canceled.connect(dialog.queue_free)
		EditorInterface.popup_dialog_centered(dialog)
