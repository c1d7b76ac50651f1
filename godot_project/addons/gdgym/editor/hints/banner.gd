@tool
extends EditorInspectorPlugin
## Puts a node's warnings at the top of the inspector.

var _warnings: Dictionary[int, String] = {}
var _labels: Dictionary[Label, int] = {}


## Takes the text for each node, by instance id.
func display(warnings: Dictionary[int, String]) -> void:
	_warnings = warnings
	for label in _labels:
		_fill(label)


func _can_handle(object: Object) -> bool:
	return object is Node


func _parse_begin(object: Object) -> void:
	var label := Label.new()
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	label.tree_entered.connect(_track.bind(label, object.get_instance_id()))
	label.tree_exited.connect(_drop.bind(label))
	add_custom_control(label)


func _track(label: Label, id: int) -> void:
	_labels[label] = id
	_fill(label)


func _drop(label: Label) -> void:
	_labels.erase(label)


func _fill(label: Label) -> void:
	label.text = _warnings.get(_labels[label], "")
	label.visible = not label.text.is_empty()
	var colour := label.get_theme_color(&"warning_color", &"Editor")
	if label.get_theme_color(&"font_color") != colour:  # The theme can change at any time.
		label.add_theme_color_override(&"font_color", colour)
