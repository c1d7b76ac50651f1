@tool
extends HBoxContainer
## What the latest command had to say. A place in a script is a link to it.

const Problem := preload("../../agent/problem.gd")
const Words := preload("words.gd")

const MAX_HEIGHT := 92
## A path may hold spaces, but not the start of another.
const PLACE := r'(res://(?:(?!res://)[^\n"])+?\.gd)\b(?::(\d+))?'

var _text := RichTextLabel.new()
var _close := Button.new()
var _places := RegEx.create_from_string(PLACE)
# Each is the text and its kind, kept so that a new theme can colour them again.
var _entries: Array[PackedStringArray] = []


func _init() -> void:
	visible = false
	_text.name = "Messages"
	_text.size_flags_horizontal = SIZE_EXPAND_FILL
	_text.selection_enabled = true
	_text.context_menu_enabled = true
	_text.focus_mode = FOCUS_CLICK
	_text.meta_clicked.connect(_open)
	_text.resized.connect(_fit, CONNECT_DEFERRED)
	add_child(_text)
	_close.flat = true
	_close.tooltip_text = "Dismiss"
	_close.size_flags_vertical = SIZE_SHRINK_BEGIN
	_close.pressed.connect(clear)
	add_child(_close)
	theme_changed.connect(_write_all, CONNECT_DEFERRED)  # It comes before the new colours do.


func clear() -> void:
	_entries.clear()
	_write_all()


## The kind is "Error", "Warning", "Success" or empty.
func say(text: String, kind := "") -> void:
	_entries.append(PackedStringArray([text.strip_edges(false, true), kind]))
	_write_all()


## Shows what matters in the JSON that a command ended with.
func show_result(result: Dictionary) -> void:
	if result.has("error"):
		clear()
		say(result.error, "Error")
	elif result.has("interrupted"):
		_show_summary(result)
	elif result.has("warnings"):
		clear()
		_show_findings(result)


## Adds a check's warnings and tips, and nothing else.
func show_advice(findings: Dictionary) -> void:
	for warning: String in findings.get("warnings", []):
		say(warning, "Warning")
	for tip: String in findings.get("tips", []):
		say(tip)


func _show_summary(summary: Dictionary) -> void:
	for behavior: String in summary.behaviors:
		if summary.behaviors[behavior].gave_up:
			say('"%s" ended up earning nothing. Press Check for causes.' % behavior, "Warning")
		elif summary.behaviors[behavior].mean_return == null:
			say('No episode of "%s" ended. Set its Max Episode Ticks.' % behavior, "Warning")


func _show_findings(findings: Dictionary) -> void:
	show_advice(findings)
	if findings.warnings.is_empty():
		say("Nothing wrong in %s steps of random play." % Words.count(findings.steps), "Success")
	for spec: Dictionary in findings.behaviors:
		var when := "every %d ticks" % spec.period if spec.period else "on request"
		say("%s decides %s. It %s." % [spec.name, when, Problem.describe(spec)])
	var params := PackedStringArray()
	for param: String in findings.params:
		params.append("%s=%s" % [param, str(findings.params[param]).trim_suffix(".0")])
	if params:
		say("Params: " + ", ".join(params))
	if findings.stats:
		say("Counters: " + ", ".join(findings.stats.keys()))


func _write_all() -> void:
	visible = not _entries.is_empty()
	_close.icon = get_theme_icon(&"Close", &"EditorIcons")
	_text.clear()
	for index in _entries.size():
		if index > 0:
			_text.newline()
		var kind := _entries[index][1]
		if kind:
			_text.add_image(get_theme_icon("Status" + kind, &"EditorIcons"))
			_text.add_text(" ")
		var color := kind.to_lower() if kind in ["Error", "Warning"] else "font"
		_text.push_color(get_theme_color(color + "_color", &"Editor"))
		_write(_entries[index][0])
		_text.pop()
	_fit.call_deferred()


# Never as BBCode, since it quotes the user's own text.
func _write(text: String) -> void:
	var written := 0
	for place in _places.search_all(text):
		_text.add_text(text.substr(written, place.get_start() - written))
		_text.push_meta([place.get_string(1), place.get_string(2).to_int()])
		_text.add_text(place.get_string())
		_text.pop()
		written = place.get_end()
	_text.add_text(text.substr(written))


func _fit() -> void:
	var frame := _text.get_theme_stylebox(&"normal").get_minimum_size().y
	var most := MAX_HEIGHT * EditorInterface.get_editor_scale()
	_text.custom_minimum_size.y = minf(_text.get_content_height() + frame, most)


func _open(place: Array) -> void:
	if ResourceLoader.exists(place[0]):
		EditorInterface.set_main_screen_editor("Script")
		EditorInterface.edit_script(load(place[0]), maxi(place[1], 1))
