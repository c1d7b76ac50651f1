@tool
extends HFlowContainer
## The panel's row of buttons.

const ScenePicker := preload("scene_picker.gd")

var picker := ScenePicker.new()
var train: Button
var stop: Button
var resume: Button
var watch: Button
var use: Button
var check: Button

var _icons: Dictionary[Button, StringName] = {picker: &"PackedScene"}


func _init() -> void:
	add_child(picker)
	check = _add("Check", &"Search", "Play the scene at random, and say what would spoil training.")
	add_child(VSeparator.new())
	train = _add("Train", &"Play", "Save the project, and start a new run.")
	stop = _add("Stop", &"Stop", "Stop the run, and save its model.")
	resume = _add(
		"Resume", &"PlayStart", "Go on with the selected run, or lengthen a finished one."
	)
	add_child(VSeparator.new())
	watch = _add("Watch", &"GuiVisibilityVisible", "Play the selected run's newest model.")
	watch.toggle_mode = true
	use = _add("Use this model", &"ImportCheck", "Give the selected run's model to its agents.")


func _notification(what: int) -> void:
	if what == NOTIFICATION_THEME_CHANGED:
		for button in _icons:
			button.icon = get_theme_icon(_icons[button], &"EditorIcons")


func _add(text: String, icon: StringName, tip: String) -> Button:
	var button := Button.new()
	button.name = text
	button.text = text
	button.tooltip_text = tip
	button.disabled = true
	button.theme_type_variation = &"FlatButton"
	add_child(button)
	_icons[button] = icon
	return button
