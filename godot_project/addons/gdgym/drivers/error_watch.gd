extends Logger
## Keeps the first error that spoils a run: a script error, or one of gdgym's own.

const Problem := preload("../agent/problem.gd")

var first := ""

var _mutex := Mutex.new()


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_backtraces: Array[ScriptBacktrace]
) -> void:
	var text := rationale if rationale else code
	if error_type == ERROR_TYPE_SCRIPT:
		text = "%s:%d: %s" % [file, line, text]
	elif text.begins_with(Problem.PREFIX):
		text = text.trim_prefix(Problem.PREFIX)
	else:
		return
	_mutex.lock()
	if first.is_empty():
		first = text
	_mutex.unlock()
