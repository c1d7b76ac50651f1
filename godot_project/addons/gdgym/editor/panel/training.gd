@tool
extends "job.gd"
## `gdgym train`, and the run that it writes.

## It pressed Play, which makes the editor show its Output.
signal played

const Run := preload("run.gd")

const WAITING := "Waiting for a game"

## The latest that it trained.
var run: Run

# To be played in the debugger, once the server waits for it.
var _scene_to_play := ""


func train(into: Run, scene: String, options: PackedStringArray, in_debugger: bool) -> void:
	run = into
	_scene_to_play = scene if in_debugger else ""
	var arguments := PackedStringArray(["train", "--out", run.folder, "--json"])
	if not in_debugger:
		arguments.insert(1, ProjectSettings.globalize_path(scene))
	elif EditorInterface.is_playing_scene():
		EditorInterface.stop_playing_scene()
	begin(arguments + options)


func is_training(other: Run) -> bool:
	return is_running() and other == run


## Has the run write its models, and returns when they are there or it has ended.
func save_models() -> void:
	var wanted: float = run.progress.steps
	send("save")
	while is_running() and (run.progress.saved_steps == null or run.progress.saved_steps < wanted):
		await get_tree().create_timer(POLL_SECONDS).timeout


func _on_logged(line: String) -> void:
	super(line)
	if _scene_to_play and line.begins_with(WAITING) and not stopping:
		var scene := _scene_to_play
		_scene_to_play = ""
		EditorInterface.play_custom_scene(scene)
		played.emit()
