@tool
extends VBoxContainer
## The Training panel: its buttons, and what each one does.

## The editor has put another panel in its place, at a time when it should be seen.
signal covered

const Job := preload("job.gd")
const Messages := preload("messages.gd")
const ModelAssigner := preload("model_assigner.gd")
const Run := preload("run.gd")
const RunList := preload("run_list.gd")
const RunView := preload("run_view.gd")
const SettingsForm := preload("settings_form.gd")
const SetupView := preload("../setup/setup_view.gd")
const Toolbar := preload("toolbar.gd")
const Training := preload("training.gd")

var _setup := SetupView.new()
var _toolbar := Toolbar.new()
var _tabs := TabContainer.new()
var _settings := SettingsForm.new()
var _runs := RunList.new()
var _view := RunView.new()
var _messages := Messages.new()
var _training := Training.new()
var _watching := Job.new()
var _checking := Job.new()
# A check that nobody asked for, which speaks only of what it finds wrong.
var _advising := Job.new()
var _jobs: Array[Job] = [_training, _watching, _checking, _advising]
# What a button's work is waiting for, in words. No other can be pressed meanwhile.
var _waiting := ""
# The run's progress from before the trainer began, to tell when it first reports.
var _progress_at_start: Dictionary


func _init() -> void:
	name = "TrainingPanel"
	_lay_out()
	var timer := Timer.new()  # The one beat on which the panel changes, so that it draws once.
	timer.autostart = true
	timer.timeout.connect(_refresh)
	add_child(timer)
	visibility_changed.connect(_refresh, CONNECT_DEFERRED)
	_setup.found.connect(_on_found)
	_runs.changed.connect(_show)
	_toolbar.picker.changed.connect(_show)
	_toolbar.train.pressed.connect(_train)
	_toolbar.stop.pressed.connect(_stop)
	_toolbar.resume.pressed.connect(_resume)
	_toolbar.watch.pressed.connect(_watch)
	_toolbar.use.pressed.connect(_use_model)
	_toolbar.check.pressed.connect(_check)
	_training.played.connect(covered.emit)
	_training.logged.connect(_on_training_logged)
	for job in _jobs:
		job.finished.connect(_on_advised if job == _advising else _on_finished)
		EditorInterface.get_base_control().add_child(job)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for job: Variant in _jobs:
			if is_instance_valid(job):  # When the editor closes, they may go first.
				job.dismiss()


func _lay_out() -> void:
	# Room for a message too, or the dock would grow and move its buttons from under the pointer.
	custom_minimum_size.y = 340 * EditorInterface.get_editor_scale()
	var scroll := ScrollContainer.new()
	scroll.name = "Settings"
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	scroll.add_child(_settings)
	_tabs.add_child(scroll)
	_tabs.add_child(_runs)
	_tabs.theme_type_variation = &"TabContainerInner"
	_tabs.use_hidden_tabs_for_min_size = true
	var split := HSplitContainer.new()
	split.size_flags_vertical = SIZE_EXPAND_FILL
	split.add_child(_tabs)
	split.add_child(_view)
	split.hide()  # The offer to install needs the room.
	_setup.found.connect(split.show.unbind(1))
	for control: Control in [_setup, _toolbar, split, _messages]:
		add_child(control)


func _refresh() -> void:
	if is_visible_in_tree() or _waiting:
		_toolbar.picker.refresh()
		_runs.refresh(_training.run if _training.is_running() else null)


func _show() -> void:
	var run := _runs.selected
	var ours := _training.is_training(run)
	var free := not _training.gdgym.is_empty() and not _waiting and _toolbar.picker.scene != ""
	var has_model := run != null and (ours and run.live or not run.models().is_empty())
	_toolbar.train.disabled = not free or _training.is_running()
	_toolbar.resume.disabled = _toolbar.train.disabled or run == null or not run.can_resume()
	_toolbar.stop.disabled = not _training.is_running()
	_toolbar.watch.disabled = not (free and has_model or _watching.is_running())
	_toolbar.watch.set_pressed_no_signal(_watching.is_running())
	_toolbar.use.disabled = not (free and has_model)
	_toolbar.check.disabled = not free or _checking.is_running()
	var activity := _waiting
	if ours and _training.stopping:
		activity = "Saving… If the game is stuck, press Stop again."
	elif ours and run.progress == _progress_at_start:
		activity = "Starting the game…"
	elif ours and not run.live and not run.progress.finished:
		var paused := EditorInterface.is_playing_scene() and _settings.debugger.button_pressed
		activity = "Is the game paused in the debugger?" if paused else "Waiting for the game…"
	_view.show_runs(_runs.shown(), activity)


func _train() -> void:
	var scene := _toolbar.picker.scene  # Saving may change the edited scene, which it follows.
	await _save_project()
	var run_name := Run.new_name(scene)
	if run_name:
		_start(_runs.named(run_name), scene, _settings.train_options())
		_begin_check(_advising, scene)
	else:
		_messages.say("Cannot write to %s. Is the project read-only?" % Run.FOLDER, "Error")


func _resume() -> void:
	var run := _runs.selected
	var scene := run.scene(_toolbar.picker.scene)
	await _save_project()
	_start(run, scene, _settings.resume_options(run))


func _start(run: Run, scene: String, options: PackedStringArray) -> void:
	_toolbar.picker.pick(scene)
	_progress_at_start = run.progress
	_training.train(run, scene, options, _settings.debugger.button_pressed)
	_runs.select(run)
	_runs.show()


func _stop() -> void:
	_training.stop()
	_show()


func _watch() -> void:
	if _watching.is_running():
		_watching.stop()
		return
	var run := _runs.selected
	var scene := ProjectSettings.globalize_path(run.scene(_toolbar.picker.scene))
	var models := await _newest_models(run)
	if models:
		var arguments := PackedStringArray(["play", scene]) + _settings.scene_options()
		for behavior in models:
			arguments.append_array(["--model", models[behavior]])
		if _settings.overlay.button_pressed:
			arguments.append("--overlay")
		_watching.begin(arguments)
	_show()


func _use_model() -> void:
	var run := _runs.selected
	var scene := run.scene(_toolbar.picker.scene)
	var models := await _newest_models(run)
	_wait_for("Assigning the model…")
	await ModelAssigner.use(models, scene, _messages)
	_begin_check(_advising, scene)  # The agent may have changed since that run.
	_wait_for("")


func _check() -> void:
	var scene := _toolbar.picker.scene
	await _save_project()
	_messages.say("Checking %s by playing it at random…" % scene.get_file())
	_begin_check(_checking, scene)
	_show()


func _begin_check(job: Job, scene: String) -> void:
	if not job.is_running():
		var arguments := PackedStringArray(["check", ProjectSettings.globalize_path(scene)])
		job.begin(arguments + PackedStringArray(["--json"]) + _settings.scene_options())


func _newest_models(run: Run) -> Dictionary[String, String]:
	await _save_project()
	if _training.is_training(run):
		_wait_for("Saving the newest model…")
		await _training.save_models()
		_wait_for("")
	return run.models()


# gdgym reads the files, and leaves importing them to the editor.
func _save_project() -> void:
	_messages.clear()
	_wait_for("Saving the project…")
	var edited := EditorInterface.get_edited_scene_root()
	if edited and edited.scene_file_path:
		EditorInterface.save_scene()  # Unlike the next call, this always saves the scripts too.
	EditorInterface.save_all_scenes()
	var project := EditorInterface.get_resource_filesystem()
	project.scan_sources()
	await get_tree().process_frame
	while project.is_scanning():
		await get_tree().process_frame
	_wait_for("")


func _wait_for(what: String) -> void:
	_waiting = what
	_show()


func _on_found(command: PackedStringArray) -> void:
	for job in _jobs:
		job.gdgym = command
	_show()


func _on_training_logged(line: String) -> void:
	if line.begins_with("Warning: "):
		_messages.say(line.trim_prefix("Warning: "), "Warning")


func _on_advised(findings: Dictionary) -> void:
	_messages.show_advice(findings)


func _on_finished(result: Dictionary) -> void:
	_messages.show_result(result)
	_refresh()
	_show()
