@tool
extends VBoxContainer
## Finds gdgym, or offers to install it. Hides itself once there is one.

## [param command] runs gdgym, once arguments are added to it.
signal found(command: PackedStringArray)

enum State { LOOKING, MISSING, INSTALLING }

const Finder := preload("finder.gd")
const Installer := preload("installer.gd")
const Places := preload("places.gd")
const OFFER := (
	"Training needs gdgym %s, a Python program that your game does not ship with. It can be "
	+ "installed with PyTorch, and Python if you have none, into %s. That is about 400 MB to "
	+ "download and 1.5 GB on disk, once for all your projects."
)
const DETAIL_LINES := 30

var state := State.LOOKING
var installer := Installer.new()

var _finder := Finder.new()
var _headline := Label.new()
var _problem := Label.new()
var _bar := ProgressBar.new()
var _latest := Label.new()
var _details := TextEdit.new()
var _buttons := HFlowContainer.new()
var _install := _button("Install", _on_install_pressed)
var _choose := _button("Use an Existing Python...", _on_choose_pressed)
var _again := _button("Look Again", _look)
var _cancel := _button("Cancel", installer.cancel)
var _dialog := EditorFileDialog.new()


func _init() -> void:
	for label: Label in [_headline, _problem]:
		label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		label.custom_minimum_size.x = 200 * EditorInterface.get_editor_scale()
	_latest.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_bar.max_value = 1.0
	_bar.show_percentage = false
	_details.editable = false
	_details.wrap_mode = TextEdit.LINE_WRAPPING_BOUNDARY
	_details.custom_minimum_size.y = 90 * EditorInterface.get_editor_scale()
	_details.size_flags_vertical = SIZE_EXPAND_FILL
	_choose.tooltip_text = "Choose the python program of an environment that has gdgym."
	_dialog.title = "Choose a Python That Has gdgym"
	_dialog.access = EditorFileDialog.ACCESS_FILESYSTEM
	_dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	_dialog.file_selected.connect(_on_python_chosen)
	installer.advanced.connect(_on_advanced)
	installer.reported.connect(_latest.set_text)
	for child: Node in [_headline, _problem, _bar, _latest, _buttons, _details]:
		add_child(child)
	for child: Node in [_dialog, _finder, installer]:
		add_child(child)


func _ready() -> void:
	Places.add_settings()
	_look()


func _button(text: String, action: Callable) -> Button:
	var button := Button.new()
	button.text = text
	button.pressed.connect(action)
	_buttons.add_child(button)
	return button


func _look() -> bool:
	_enter(State.LOOKING, "Looking for gdgym...")
	var command := await _finder.find()
	if command:
		hide()
		found.emit(command)
	else:
		_offer("\n".join(_finder.remarks))
	return not command.is_empty()


func _offer(problem: String, details := PackedStringArray()) -> void:
	_enter(State.MISSING, OFFER % [Places.version(), Places.user_folder()])
	_install.text = "Update" if _finder.met_other_version else "Install"
	_problem.size.x = size.x  # While hidden it was not laid out, and would wrap too early.
	_problem.text = problem
	_problem.visible = not problem.is_empty()
	_problem.add_theme_color_override(&"font_color", get_theme_color(&"error_color", &"Editor"))
	_details.text = "\n".join(details.slice(-DETAIL_LINES))
	_details.visible = not details.is_empty()
	_details.set_caret_line.call_deferred(_details.get_line_count())


func _enter(next: State, headline: String) -> void:
	state = next
	_headline.text = headline
	_latest.text = ""
	_problem.hide()
	_details.hide()
	for control: Control in [_install, _choose, _again]:
		control.visible = state == State.MISSING
	for control: Control in [_bar, _latest, _cancel]:
		control.visible = state == State.INSTALLING


func _on_install_pressed() -> void:
	if await _look():  # Another editor may have installed it since, and be using it.
		return
	var problem := await installer.install()
	if installer.cancelled:
		_offer("")
	elif problem:
		_offer(problem, installer.details)
	else:
		_look()


func _on_advanced(stage: String, done: float) -> void:
	_enter(State.INSTALLING, stage + "...")
	_bar.value = done


func _on_choose_pressed() -> void:
	_dialog.popup_file_dialog()


func _on_python_chosen(path: String) -> void:
	EditorInterface.get_editor_settings().set_setting(Places.PYTHON_SETTING, path)
	_look()
