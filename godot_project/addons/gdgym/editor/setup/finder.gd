@tool
extends Node
## Looks for a gdgym of the addon's version.

const Places := preload("places.gd")
const Step := preload("step.gd")
const VARIABLE := "GDGYM_PYTHON"
const ANSWER_SECONDS := 60.0

## Why the latest search passed over a gdgym, or over a Python that the user had chosen.
var remarks := PackedStringArray()
## Whether it met a gdgym of another version.
var met_other_version := false

var _step := Step.new()


func _init() -> void:
	add_child(_step)


## The editor works in the project's folder, and -P keeps files there from shadowing modules.
static func command_of(python: String) -> PackedStringArray:
	return [python, "-P", "-m", "gdgym"]


## The command that runs gdgym, or an empty one.
func find() -> PackedStringArray:
	remarks.clear()
	met_other_version = false
	var setting: String = EditorInterface.get_editor_settings().get_setting(Places.PYTHON_SETTING)
	for python: String in [OS.get_environment(VARIABLE), setting]:
		if python and await _fits(command_of(python), true):
			return command_of(python)
	for command in _usual_commands():
		if FileAccess.file_exists(command[0]) and await _fits(command, false):
			return command
	return []


func _usual_commands() -> Array[PackedStringArray]:
	var commands: Array[PackedStringArray] = []
	if FileAccess.file_exists(Places.complete_mark()):
		commands.append(command_of(Places.private_python()))
	commands.append(command_of(Places.noted_python()))
	for program in Places.on_path("gdgym"):
		commands.append(PackedStringArray([program]))
	return commands


func _fits(command: PackedStringArray, chosen: bool) -> bool:
	var answered := await _step.run(command + PackedStringArray(["--version"]), ANSWER_SECONDS)
	for line in _step.output:
		if answered and line.begins_with("gdgym "):
			if line == "gdgym " + Places.version():
				return true
			met_other_version = true
			remarks.append(
				"%s has %s, but this addon is %s." % [command[0], line, Places.version()]
			)
			return false
	if chosen:
		remarks.append("%s is not a Python 3.11 or later that has gdgym." % command[0])
	return false
