@tool
extends "../command.gd"
## A command that can be awaited, and that does not outlive the editor.

## What the latest program wrote to standard output.
var output := PackedStringArray()
## What it wrote to standard error.
var errors := PackedStringArray()

var _limit := Timer.new()


func _init() -> void:
	super()
	printed.connect(func(line: String) -> void: output.append(line))
	logged.connect(func(line: String) -> void: errors.append(line))
	_limit.one_shot = true
	_limit.timeout.connect(kill)
	add_child(_limit)


# Not on leaving the tree, which also happens when the panel is moved.
func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and is_running():
		set_block_signals(true)
		kill()


## Whether the program succeeded. It is killed after [param seconds], if that is given.
func run(argv: PackedStringArray, seconds := 0.0) -> bool:
	output.clear()
	errors.clear()
	if not start(argv):
		errors.append("Could not start %s." % argv[0])
		return false
	if seconds:
		_limit.start(seconds)
	var code: int = await ended
	_limit.stop()
	return code == 0


## Also ends what the program started, as venv starts pip. Windows has no such group.
func kill() -> void:
	var group: int = _process_info.get("pid", 0)
	super()
	if group and not OS.has_feature("windows"):
		OS.kill(-group)
