@tool
extends GridContainer
## The settings of a run, remembered for each project, and the options that they stand for.

enum Unit { MINUTES, SECONDS, STEPS }

const Run := preload("run.gd")

const DEFAULT_MINUTES := 2
## What the length becomes when its unit is changed.
const USUAL_LENGTHS: Array[int] = [DEFAULT_MINUTES, 60, 2_500_000]

var debugger := CheckBox.new()
var overlay := CheckBox.new()

var _length := _number_box(1e12)
var _unit := OptionButton.new()
var _seed := _number_box(2147483647)
var _engines := _number_box(256)
var _config := LineEdit.new()
var _params := LineEdit.new()


func _init() -> void:
	columns = 2
	size_flags_horizontal = SIZE_EXPAND_FILL
	for unit: String in Unit:
		_unit.add_item(unit.to_lower())
	_length.value = DEFAULT_MINUTES
	_length.custom_minimum_size.x = 104 * EditorInterface.get_editor_scale()
	_config.placeholder_text = "none"
	_params.placeholder_text = "name=value, …"
	debugger.text = "In the debugger"
	overlay.text = "With the overlay"
	var browse := Button.new()
	browse.text = "…"
	browse.pressed.connect(_browse)

	_add_row("Length", [_length, _unit], "How long to train. 0 is the config's, or 2.5M steps.")
	_add_row("Seed", [_seed], "Another seed gives another run. 0 is the config's, if it has one.")
	_add_row("Engines", [_engines], "Copies of Godot that play at once. 0 suits the processor.")
	_add_row("Config", [_config, browse], "A .toml file of further settings. Those here win.")
	_add_row("Params", [_params], "Values for the scene's RLParams, such as: speed=2, walls=false")
	_add_row("Train", [debugger], "Trains through the Play button: slower, but breakpoints work.")
	_add_row("Watch", [overlay], "Shows an agent's observations, actions and rewards.")

	_remember("Unit", _unit, "selected", _unit.item_selected)
	_remember("Length", _length, "value", _length.value_changed)
	_remember("Seed", _seed, "value", _seed.value_changed)
	_remember("Engines", _engines, "value", _engines.value_changed)
	_remember("Config", _config, "text", _config.text_changed)
	_remember("Params", _params, "text", _params.text_changed)
	_remember("Debugger", debugger, "button_pressed", debugger.toggled)
	_remember("Overlay", overlay, "button_pressed", overlay.toggled)
	_unit.item_selected.connect(func(unit: int) -> void: _length.value = USUAL_LENGTHS[unit])


## For every command that runs the scene.
func scene_options() -> PackedStringArray:
	var options := PackedStringArray()
	# A comma ends a value only if another name follows it.
	var separator := RegEx.create_from_string(r"\s*,\s*(?=[^,=]+=|$)")
	for pair in separator.sub(_params.text.strip_edges(), "\n", true).split("\n", false):
		var parts := Array(pair.split("=", true, 1))
		parts = parts.map(func(part: String) -> String: return part.strip_edges())
		options.append("--param=" + "=".join(parts))
	return options


func train_options() -> PackedStringArray:
	var options := scene_options() + _limit(0.0, 0.0) + _option("--engines", _engines.value)
	var config := _config.text.strip_edges()
	if config:
		config = config if config.is_absolute_path() else "res://" + config
		options.append("--config=" + ProjectSettings.globalize_path(config))
	return options + _option("--seed", _seed.value)


## A stopped run goes on to its own limit. One that reached it gets the length on top.
func resume_options(run: Run) -> PackedStringArray:
	var options := PackedStringArray(["--resume"]) + _option("--engines", _engines.value)
	if not run.reached_limit():
		return options
	var limit := _limit(run.progress.steps, run.progress.seconds)
	return options + (limit if limit else _option("--steps", 2.0 * run.progress.steps))


func _limit(steps_done: float, seconds_done: float) -> PackedStringArray:
	if _length.value == 0.0:
		return []
	if _unit.selected == Unit.STEPS:
		return _option("--steps", steps_done + _length.value)
	var seconds := _length.value * (60.0 if _unit.selected == Unit.MINUTES else 1.0)
	return _option("--seconds", seconds_done + seconds)


func _option(option: String, value: float) -> PackedStringArray:
	return [option, str(ceili(value))] if value > 0.0 else []


func _add_row(title: String, controls: Array[Control], tip: String) -> void:
	var label := Label.new()
	label.text = title
	label.tooltip_text = tip
	label.mouse_filter = MOUSE_FILTER_PASS
	add_child(label)
	var row := HBoxContainer.new()
	row.size_flags_horizontal = SIZE_EXPAND_FILL
	add_child(row)
	controls[0].size_flags_horizontal = SIZE_EXPAND_FILL
	for control in controls:
		control.tooltip_text = tip
		control.accessibility_name = title
		row.add_child(control)


func _remember(key: String, control: Control, property: String, edited: Signal) -> void:
	var settings := EditorInterface.get_editor_settings()
	control.name = key
	control.set(property, settings.get_project_metadata("gdgym", key, control.get(property)))
	edited.connect(func(value: Variant) -> void: settings.set_project_metadata("gdgym", key, value))


func _browse() -> void:
	var dialog := EditorFileDialog.new()
	dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	dialog.add_filter("*.toml", "Training config")
	dialog.file_selected.connect(_set_config)
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	add_child(dialog)
	dialog.popup_file_dialog()


func _set_config(path: String) -> void:
	_config.text = path
	_config.text_changed.emit(path)


static func _number_box(largest: float) -> SpinBox:
	var box := SpinBox.new()
	box.max_value = largest
	box.select_all_on_focus = true
	var mark_auto := func() -> void: box.suffix = "" if box.value else "(auto)"
	box.ready.connect(mark_auto)
	box.value_changed.connect(mark_auto.unbind(1))
	return box
