@tool
extends Node
## Runs one program at a time without blocking, and reports its output line by line.
##
## Its input closes when this node is freed, or the editor ends.

## A line of standard output.
signal printed(line: String)
## A line of standard error.
signal logged(line: String)
## Comes after the last line. The code is -1 after [method kill].
signal ended(code: int)

const POLL_SECONDS := 0.1
const NEWLINE := 10

# As OS.execute_with_pipe() returns it. Empty while nothing runs.
var _process_info := {}
# For each pipe, the bytes after its last newline, which may end in half a character.
var _unread: Dictionary[String, PackedByteArray] = {}
var _timer := Timer.new()


func _init() -> void:
	_timer.wait_time = POLL_SECONDS
	_timer.timeout.connect(_poll)
	add_child(_timer)


## False if one is running already, or none could be started. On Linux and macOS, a program that
## does not exist shows only later, as a code other than 0.
func start(argv: PackedStringArray) -> bool:
	if is_running() or argv.is_empty():
		return false
	_process_info = OS.execute_with_pipe(argv[0], argv.slice(1), false)
	if is_running():
		_unread = {"stdio": PackedByteArray(), "stderr": PackedByteArray()}
		_timer.start()
	return is_running()


## Writes a line to the program's standard input.
func send(line: String) -> void:
	if is_running() and OS.is_process_running(_process_info.pid):
		_process_info.stdio.store_buffer((line + "\n").to_utf8_buffer())


## Ends the program at once, with no chance to save or to stop its own children.
func kill() -> void:
	if is_running():
		if OS.is_process_running(_process_info.pid):
			OS.kill(_process_info.pid)
		_finish(-1)


## True until [signal ended].
func is_running() -> bool:
	return not _process_info.is_empty()


func _poll() -> void:
	if OS.is_process_running(_process_info.pid):
		_read("stderr", logged, false)
		_read("stdio", printed, false)
	else:
		_finish(OS.get_process_exit_code(_process_info.pid))


func _finish(code: int) -> void:
	_timer.stop()
	_read("stderr", logged, true)
	_read("stdio", printed, true)
	_process_info = {}
	ended.emit(code)


func _read(pipe_name: String, report: Signal, last: bool) -> void:
	if not is_running():  # Whoever got the previous line may have called kill().
		return
	var pipe: FileAccess = _process_info[pipe_name]
	var bytes := _unread[pipe_name]
	var more := pipe.get_buffer(1 << 16)
	while more:
		bytes.append_array(more)
		more = pipe.get_buffer(1 << 16)
	var complete := bytes.size() if last else bytes.rfind(NEWLINE) + 1
	_unread[pipe_name] = bytes.slice(complete)
	for line in bytes.slice(0, complete).get_string_from_utf8().remove_char(13).split("\n", false):
		report.emit(line)
