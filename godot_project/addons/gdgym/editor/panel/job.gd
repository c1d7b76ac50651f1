@tool
extends "../command.gd"
## One gdgym command, run for the editor.
##
## It is kept outside the panel, so that it can still save and end after the plugin is disabled.

## It ended. The result is what it printed as JSON, and has "error" if it failed.
signal finished(result: Dictionary)

const KEPT_LINES := 30
## How gdgym begins an error, and how its parser of options does.
const ERROR := r"(?m)^(Error: |gdgym \w+: error: (argument --)?)"

## How to start gdgym.
var gdgym: PackedStringArray
## Whether [method stop] has been called since it began.
var stopping := false

var _result := {}
var _last_lines := PackedStringArray()


func _init() -> void:
	super()
	printed.connect(_on_printed)
	logged.connect(_on_logged)
	ended.connect(_on_ended)


# The pipe may not close with the editor, as other children of the editor inherit it.
func _exit_tree() -> void:
	if not stopping:
		stop()


func begin(arguments: PackedStringArray) -> void:
	_result = {}
	_last_lines.clear()
	stopping = false
	var editor := PackedStringArray(["--godot", OS.get_executable_path(), "--editor"])
	if not start(gdgym + arguments + editor):
		finished.emit({"error": "Cannot start %s." % gdgym[0]})


## Asks it to end in good order. Asked again, it gives up on a game that is stuck.
func stop() -> void:
	stopping = true
	send("stop")


## Stops it, and frees this node once it has ended.
func dismiss() -> void:
	if not is_running():
		queue_free()
		return
	ended.connect(queue_free.unbind(1))
	if not stopping:
		stop()


func _on_printed(line: String) -> void:
	var json := JSON.new()
	if json.parse(line) == OK and json.data is Dictionary:
		_result = json.data


func _on_logged(line: String) -> void:
	_last_lines.append(line)
	_last_lines = _last_lines.slice(-KEPT_LINES)


func _on_ended(code: int) -> void:
	if code != 0 and not stopping and not _result.has("error"):
		var output := "\n".join(_last_lines)
		var error := RegEx.create_from_string(ERROR).search(output)
		if error:
			_result = {"error": output.substr(error.get_end())}
		else:
			_result = {"error": "gdgym ended with code %d.\n%s" % [code, output]}
	finished.emit(_result)
