@tool
extends RefCounted
## A folder in `res://runs`, and what its files say.

const FOLDER := "res://runs"
## An unfinished run that has been silent for longer than this was killed.
const SILENT_SECONDS := 15.0
const NOTHING_YET := {
	"game": "",
	"finished": false,
	"fraction": 0.0,
	"steps": 0.0,
	"seconds": 0.0,
	"steps_per_second": 0.0,
	"seconds_left": null,
	"saved_steps": null,
	"behaviors": {},
	"gauges": {},
	"curves": {},
}

var name: String
var folder: String
## As in `progress.json`, with every key present.
var progress := NOTHING_YET
## When that was written, in Unix time. 0 if the folder holds no run.
var modified := 0
## Whether a trainer is writing to it, from this editor or from anywhere else.
var live := false

var _read_at := 0.0


func _init(run_name: String) -> void:
	name = run_name
	folder = ProjectSettings.globalize_path(FOLDER.path_join(name))


## The first of SCENE, SCENE_2 and so on that is free. Empty if there can be no `runs` folder.
static func new_name(scene: String) -> String:
	var ignore := FOLDER.path_join(".gdignore")  # Or Godot would import every run.
	if not FileAccess.file_exists(ignore):
		DirAccess.make_dir_recursive_absolute(FOLDER)
		if FileAccess.open(ignore, FileAccess.WRITE) == null:
			return ""
	var stem := scene.get_file().get_basename()
	var free := stem
	var number := 1
	while DirAccess.dir_exists_absolute(FOLDER.path_join(free)):
		number += 1
		free = "%s_%d" % [stem, number]
	return free


## Reads what has changed, and returns whether anything has.
func refresh() -> bool:
	var before := [progress, live]
	var now := Time.get_unix_time_from_system()
	var path := folder.path_join("progress.json")
	var has_progress := FileAccess.file_exists(path)
	if not has_progress:
		path = folder.path_join("summary.json")  # All that gdgym 0.1.0 wrote.
	var time := FileAccess.get_modified_time(path) if FileAccess.file_exists(path) else 0
	# The time is in whole seconds, so the file may have changed again since it was read.
	if time > 0 and (time != modified or _read_at < time + 2.0):
		var json := JSON.new()
		if json.parse(FileAccess.get_file_as_string(path)) == OK and json.data is Dictionary:
			progress = json.data.merged(NOTHING_YET)
			_read_at = now
			if not has_progress:
				progress.finished = true
				progress.fraction = 0.0 if progress.get("interrupted") else 1.0
	modified = time
	live = not progress.finished and now - modified < SILENT_SECONDS
	return before != [progress, live]


## The scene that it trained, or `otherwise` if that is unknown or gone.
func scene(otherwise: String) -> String:
	var game := str(progress.game)
	return game if game.begins_with("res://") and FileAccess.file_exists(game) else otherwise


## Each behaviour's saved `.onnx` file.
func models() -> Dictionary[String, String]:
	var found: Dictionary[String, String] = {}
	for behavior: String in progress.behaviors:
		var path := folder.path_join(behavior + ".onnx")
		if FileAccess.file_exists(path):
			found[behavior] = path
	return found


func can_resume() -> bool:
	return not live and FileAccess.file_exists(folder.path_join("checkpoint.safetensors"))


func reached_limit() -> bool:
	return progress.fraction >= 1.0
