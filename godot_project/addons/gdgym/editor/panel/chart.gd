@tool
extends Control
## Curves over steps, with axes, a legend, and the values under the mouse.

const Words := preload("words.gd")

const GOLDEN_RATIO := 0.618034

## Each curve's points as (step, value), by the name in the legend.
var curves: Dictionary[String, PackedVector2Array] = {}:
	set(value):
		if value != curves:
			curves = value
			queue_redraw()
## Shown while there are no curves.
var placeholder := "":
	set(value):
		if value != placeholder:
			placeholder = value
			queue_redraw()

var _mouse := -Vector2.ONE
var _scale := EditorInterface.get_editor_scale()
# These four are worked out at the start of each drawing.
var _font: Font
var _font_size: int
var _ink: Color
var _to_pixels: Transform2D


func _init() -> void:
	name = "Chart"
	clip_contents = true
	size_flags_vertical = SIZE_EXPAND_FILL
	custom_minimum_size = Vector2(200, 110) * _scale
	mouse_exited.connect(_hover.bind(-Vector2.ONE))


func _gui_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_hover(event.position)


func _draw() -> void:
	_font = get_theme_font(&"font", &"Label")
	_font_size = roundi(get_theme_font_size(&"font_size", &"Label") * 0.9)
	_ink = get_theme_color(&"font_color", &"Editor")
	draw_style_box(get_theme_stylebox(&"normal", &"RichTextLabel"), Rect2(Vector2.ZERO, size))
	if curves.is_empty():
		_write(placeholder, size / 2.0, 0.5, Color(_ink, 0.6))
		return
	var corner := Vector2(52 * _scale, _draw_legend())
	var area := Rect2(corner, (size - corner - Vector2(22, 24) * _scale).maxf(1.0))
	_draw_axes(area)
	var names := curves.keys()
	for i in range(names.size() - 1, -1, -1):  # So that the first is on top.
		var points := _to_pixels * curves[names[i]]
		if points.size() > 1:
			draw_polyline(points, _color(i), 1.5 * _scale, true)
		draw_circle(points[-1], 2.5 * _scale, _color(i), true, -1.0, true)
	if area.grow(4.0 * _scale).has_point(_mouse):
		_draw_hover(area)


func _hover(at: Vector2) -> void:
	_mouse = at
	if curves:
		queue_redraw()


# Returns its height.
func _draw_legend() -> float:
	var line := _font.get_height(_font_size)
	var at := Vector2(56 * _scale, 0.8 * line)
	var index := 0
	for label in curves:
		var width := _width(label) + 26 * _scale
		if index > 0 and at.x + width > size.x:
			at = Vector2(56 * _scale, at.y + line)
		draw_circle(at, 4 * _scale, _color(index), true, -1.0, true)
		_write(label, at + Vector2(9 * _scale, 0), 0.0, _ink)
		at.x += width
		index += 1
	return at.y + line


func _draw_axes(area: Rect2) -> void:
	var bounds := Rect2(0, curves.values()[0][0].y, 1, 0)
	for points: PackedVector2Array in curves.values():
		for point in points:
			bounds = bounds.expand(point)
	var flat := bounds.size.y <= 1e-4 * absf(bounds.end.y)
	var margin := maxf(0.1 * absf(bounds.end.y), 1.0) if flat else 0.05 * bounds.size.y
	bounds = bounds.grow_individual(0, margin, 0, margin)
	var zoom := area.size / bounds.size * Vector2(1, -1)
	var origin := Vector2(area.position.x, area.end.y) - bounds.position * zoom
	_to_pixels = Transform2D(Vector2(zoom.x, 0), Vector2(0, zoom.y), origin)

	var faint := Color(_ink, 0.65)
	for value in _ticks(bounds.position.y, bounds.end.y, area.size.y / (24 * _scale)):
		var at := _to_pixels * Vector2(0, value)
		draw_line(at, Vector2(area.end.x, at.y), Color(_ink, 0.12 if value else 0.35))
		_write(Words.short(value), at - Vector2(6 * _scale, 0), 1.0, faint)
	for step in _ticks(0.0, bounds.end.x, area.size.x / (70 * _scale)):
		var at := _to_pixels * Vector2(step, bounds.position.y)
		draw_line(at, Vector2(at.x, area.position.y), Color(_ink, 0.12 if step else 0.35))
		_write(Words.short(step) if step else "steps", at + Vector2(0, 12 * _scale), 0.5, faint)


func _draw_hover(area: Rect2) -> void:
	var step := (_to_pixels.affine_inverse() * _mouse).x
	draw_line(Vector2(_mouse.x, area.position.y), Vector2(_mouse.x, area.end.y), Color(_ink, 0.4))
	var lines: Dictionary[String, Color] = {Words.short(maxf(step, 0.0)) + " steps": _ink}
	var names := curves.keys()
	for i in names.size():
		var points := curves[names[i]]
		var point := points[mini(points.bsearch(Vector2(step, -INF)), points.size() - 1)]
		draw_circle(_to_pixels * point, 3.5 * _scale, _color(i), true, -1.0, true)
		lines["%s: %s" % [names[i], Words.number(point.y)]] = _color(i)
	var line := _font.get_height(_font_size)
	var box := Rect2(Vector2(_mouse.x + line / 2.0, area.position.y), Vector2.ZERO)
	box.size = Vector2(lines.keys().map(_width).max() + line, (lines.size() + 0.5) * line)
	if box.end.x > size.x:
		box.position.x = maxf(box.position.x - box.size.x - line, 0.0)
	draw_rect(box, get_theme_color(&"base_color", &"Editor"))
	draw_rect(box, Color(_ink, 0.25), false)
	var at := box.position + Vector2(0.5, 0.75) * line
	for text in lines:
		_write(text, at, 0.0, lines[text])
		at.y += line


# At most about `wanted` round values from `low` to `high`.
func _ticks(low: float, high: float, wanted: float) -> Array[float]:
	var least := (high - low) / maxf(wanted, 3.0)
	var power := 10.0 ** floorf(log(least) / log(10.0))
	var gap := 10.0 * power
	for factor: float in [5.0, 2.0, 1.0]:
		if factor * power >= least:
			gap = factor * power
	var ticks: Array[float] = []
	for i in range(ceili(low / gap), floori(high / gap) + 1):
		ticks.append(i * gap)
	return ticks


# The first has the hue of the editor's accent, and each keeps well away from those before it.
func _color(index: int) -> Color:
	var hue := get_theme_color(&"accent_color", &"Editor").h + index * (1.0 - GOLDEN_RATIO)
	var on_dark := _ink.get_luminance() > 0.5
	return Color.from_hsv(fposmod(hue, 1.0), 0.6 if on_dark else 0.9, 1.0 if on_dark else 0.7)


func _width(text: String) -> float:
	return _font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size).x


# `align` is the share of the text that lies left of `at`.
func _write(text: String, at: Vector2, align: float, color: Color) -> void:
	var start := at + Vector2(-align * _width(text), 0.35 * _font_size)
	draw_string(_font, start.round(), text, HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size, color)
