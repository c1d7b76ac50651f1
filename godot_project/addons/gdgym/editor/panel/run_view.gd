@tool
extends VBoxContainer
## Shows a run: how far it is, its curves beside those of other runs, and its counters.

const Chart := preload("chart.gd")
const Run := preload("run.gd")
const Words := preload("words.gd")

const RETURN := "Return"
const PER_STEPS := "per 1,000 steps"

var _plotted := OptionButton.new()
var _status := Label.new()
var _bar := ProgressBar.new()
var _chart := Chart.new()
var _counters := Label.new()
var _runs: Array[Run] = []
var _plots: Array[String] = []


func _init() -> void:
	size_flags_horizontal = SIZE_EXPAND_FILL
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_plotted.name = "Plotted"
	_plotted.tooltip_text = "What the chart shows. Return is the reward of a whole episode."
	_plotted.fit_to_longest_item = false
	_plotted.item_selected.connect(_plot.unbind(1))
	_status.name = "Status"
	_status.size_flags_horizontal = SIZE_EXPAND_FILL
	_status.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_bar.max_value = 1.0
	_bar.size_flags_vertical = SIZE_SHRINK_CENTER
	_bar.custom_minimum_size.x = 90 * EditorInterface.get_editor_scale()
	_counters.name = "Counters"
	_counters.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_counters.custom_minimum_size.x = _chart.custom_minimum_size.x
	var header := HBoxContainer.new()
	for control: Control in [_plotted, _status, _bar]:
		header.add_child(control)
	for control: Control in [header, _chart, _counters]:
		add_child(control)


## The first run is described, and all are plotted. `activity` replaces the first one's status.
func show_runs(runs: Array[Run], activity: String) -> void:
	_runs = runs
	_status.text = activity if activity or runs.is_empty() else _describe(runs[0])
	_bar.visible = runs and runs[0].live
	_bar.value = runs[0].progress.fraction if runs else 0.0
	_counters.text = _list_counters(runs[0].progress) if runs else ""
	_counters.visible = not _counters.text.is_empty()
	_chart.placeholder = (
		"No curve yet." if runs else "Save a scene with an agent, pick it, and press Train."
	)
	if runs and runs[0].live:
		_chart.placeholder = "The curve begins when an episode ends."
	_offer_plots()
	_plot()


func _describe(run: Run) -> String:
	var progress := run.progress
	var rate := Words.count(progress.steps_per_second) + " steps/s"
	if not run.live:
		var state := "Stopped after" if progress.finished else "Cut off after"
		if progress.finished and run.reached_limit():
			state = "Trained"
		var steps := Words.short(progress.steps)
		return "%s %s steps in %s  ·  %s" % [state, steps, Words.duration(progress.seconds), rate]
	if run.reached_limit():
		return "Playing the closing trials…"
	if progress.seconds_left == null:
		return rate
	return "%s left  ·  %s" % [Words.duration(progress.seconds_left), rate]


func _list_counters(progress: Dictionary) -> String:
	var lines := PackedStringArray()
	for behavior: String in progress.behaviors:
		var own: Dictionary = progress.behaviors[behavior]
		var parts := ["return " + Words.number(own.get("mean_return"))]
		if own.has("steps"):
			parts.append("length " + Words.number(own.mean_length))
			parts.append(Words.count(own.episodes) + " episodes")
			parts.append(Words.count(own.steps) + " steps")
		lines.append("%s:  %s" % [behavior, "  ·  ".join(parts)])
	var counted := {PER_STEPS: [], "run": []}
	for key: String in progress.curves:
		if key.begins_with(PER_STEPS + "/") and progress.curves[key]:
			var latest := Words.number(progress.curves[key][-1][1])
			counted[PER_STEPS].append("%s %s" % [key.trim_prefix(PER_STEPS + "/"), latest])
	for gauge: String in progress.gauges:
		counted.run.append("%s %s" % [gauge, Words.number(progress.gauges[gauge])])
	for group: String in counted:
		if counted[group]:
			lines.append("%s:  %s" % [group, "  ·  ".join(counted[group])])
	return "\n".join(lines)


func _offer_plots() -> void:
	var plots: Array[String] = [RETURN]
	for run in _runs:
		for key: String in run.progress.curves:
			if _plot_of(key) not in plots:
				plots.append(_plot_of(key))
	if plots != _plots:
		var chosen := _plots[_plotted.selected] if _plots else RETURN
		_plots = plots
		_plotted.clear()
		for plot in plots:
			_plotted.add_item(plot)
		_plotted.select(maxi(plots.find(chosen), 0))


# Every behaviour's curve of one kind shares a plot.
func _plot_of(key: String) -> String:
	var what := key.substr(key.find("/") + 1)
	return what + " " + PER_STEPS if key.begins_with(PER_STEPS + "/") else what.capitalize()


func _plot() -> void:
	var curves: Dictionary[String, PackedVector2Array] = {}
	for run in _runs:
		for key: String in run.progress.curves:
			var points := PackedVector2Array()
			if _plot_of(key) == _plots[_plotted.selected]:
				for point: Array in run.progress.curves[key]:
					if point[1] != null and Vector2(point[0], point[1]).is_finite():
						points.append(Vector2(point[0], point[1]))
			if points:
				curves[_label(run, key.get_slice("/", 0))] = points
	_chart.curves = curves


func _label(run: Run, group: String) -> String:
	if group not in run.progress.behaviors:
		return run.name
	if _runs.size() == 1:
		return group
	return run.name if run.progress.behaviors.size() == 1 else "%s: %s" % [run.name, group]
