extends Node2D
## A panel that is drawn row by row. It takes nothing from the game's theme.
##
## What does not fit goes to a second column at the far edge, which leaves the middle to the game.

const WIDTH := 276.0
const PADDING := 12.0
const MARGIN := 8.0
const LINE := 16.0
const FONT_SIZE := 12
const OUTER_WIDTH := WIDTH + 2.0 * PADDING
const TEXT := Color("e8ecf4")
const FAINT := Color("96a1b8")
const TRACK := Color(1, 1, 1, 0.08)
const POSITIVE := Color("5cbcff")
const NEGATIVE := Color("ff8a66")
const CHOSEN := Color("ffd75e")

var _font := SystemFont.new()
var _backings: Array[Panel] = [Panel.new(), Panel.new()]
var _column := 0
var _room := Vector2.ZERO
var _density := 1.0
var _on_left := false
var _next := Vector2.ZERO
var _full := false


func _init() -> void:
	_font.font_names = ["Segoe UI", "Helvetica Neue", "Noto Sans", "sans-serif"]
	texture_filter = TEXTURE_FILTER_NEAREST
	var style := StyleBoxFlat.new()
	style.bg_color = Color(0.05, 0.06, 0.1, 0.92)
	style.border_color = Color(1, 1, 1, 0.14)
	style.set_border_width_all(1)
	style.set_corner_radius_all(8)
	for backing in _backings:
		backing.add_theme_stylebox_override(&"panel", style)
		backing.show_behind_parent = true
		_add_control(backing, Control.MOUSE_FILTER_IGNORE)


func _draw() -> void:
	var far := roundf(_room.x - OUTER_WIDTH - 2.0 * MARGIN)
	position = Vector2(MARGIN if _on_left else MARGIN + far, MARGIN)
	_backings[1].position.x = far if _on_left else -far
	_full = false
	_begin_column(0)
	_draw_rows()
	if _full:
		text(row(), "Enlarge the window to see the rest.", FAINT)
	_end_column()
	_backings[1].visible = _column == 1


## Draws it again, within this room, with this many pixels to a unit.
func lay_out(room: Vector2, density: float, on_left: bool) -> void:
	_room = room
	_density = density
	_on_left = on_left
	queue_redraw()


## Moves to the next column unless this much fits in this one. False once there is no room left.
func fit(height: float) -> bool:
	if not _full and _next.y + height > _room.y - 2.0 * MARGIN - PADDING - LINE:
		_full = _column == 1 or _room.x < 3.0 * OUTER_WIDTH
		if not _full:
			_end_column()
			_begin_column(1)
	return not _full


## Takes the next row.
func row(height := LINE) -> Rect2:
	var taken := Rect2(_next, Vector2(WIDTH, height))
	_next.y += height
	return taken


## Begins a section, if there is room for its first rows too.
func heading(title: String) -> bool:
	if not fit(4.0 * LINE):
		return false
	if _next.y > PADDING:
		var gap := row(12.0)
		draw_rect(Rect2(gap.position + Vector2(0, 6), Vector2(WIDTH, 1)), TRACK)
	text(row(), title.to_upper(), POSITIVE)
	return true


## A row with a name on the left, and a remark on the right.
func pair(left: String, right: String, left_color := TEXT, right_color := FAINT) -> void:
	var area := row()
	text(area, right, right_color, true)
	text(area.grow_side(SIDE_RIGHT, -_width_of(right) - 8.0), left, left_color)


## One line, cut short if it is too long.
func text(area: Rect2, words: String, color := TEXT, to_right := false) -> void:
	var line := TextLine.new()
	line.add_string(words, _font, FONT_SIZE)
	line.width = maxf(area.size.x, 1.0)
	line.alignment = HORIZONTAL_ALIGNMENT_RIGHT if to_right else HORIZONTAL_ALIGNMENT_LEFT
	var corner := area.position + Vector2(0, FONT_SIZE - line.get_line_ascent())
	line.draw(get_canvas_item(), corner, color, _density)


## A track that runs from 0 to 1, filled between two places on it.
func bar(area: Rect2, from: float, to: float, color: Color) -> void:
	var track := area.grow_individual(0, -4, 0, -4)
	draw_rect(track, TRACK)
	track.position.x += track.size.x * minf(from, to)
	track.size.x = maxf(track.size.x * absf(to - from), 1.0)
	draw_rect(track, color)


## An upright bar for each value, in an area that has this many slots.
func chart(area: Rect2, values: Array, slots: int, least_span := 1e-9) -> void:
	draw_rect(area, TRACK)
	if values.is_empty():
		return
	var low := minf(values.min(), 0.0)
	var high := maxf(values.max(), low + least_span)
	high = maxf(high, 0.0)
	var unit := (area.size.y - 1.0) / (high - low)
	var pitch := area.size.x / slots
	for i in values.size():
		var value: float = values[i]
		var corner := area.position + Vector2(i * pitch, (high - maxf(value, 0.0)) * unit)
		var size := Vector2(pitch - float(pitch >= 3.0), absf(value) * unit + 1.0)
		draw_rect(Rect2(corner, size), color_of(value))


## The stretch of a row that begins this far in.
static func part(area: Rect2, from: float, width: float) -> Rect2:
	return Rect2(area.position.x + from, area.position.y, width, area.size.y)


static func color_of(value: float) -> Color:
	return POSITIVE if value > 0.0 else NEGATIVE if value < 0.0 else FAINT


## In about six characters.
static func number(value: float) -> String:
	var size := absf(value)
	if size >= 1e5 or (size < 0.001 and size > 1e-6):
		var power := floorf(log(size) / log(10.0))
		return "%.0fe%d" % [value / pow(10.0, power), power]
	if size <= 1e-6:
		return "0"
	return ("%.0f" if size >= 100.0 else "%.2f" if size >= 0.0095 else "%.3f") % value


func _draw_rows() -> void:
	pass


func _begin_column(column: int) -> void:
	_column = column
	_next = _backings[column].position + Vector2(PADDING, PADDING)


func _end_column() -> void:
	_backings[_column].size = Vector2(OUTER_WIDTH, _next.y + PADDING)


func _add_control(control: Control, mouse_filter: Control.MouseFilter) -> void:
	control.mouse_filter = mouse_filter
	control.layout_direction = Control.LAYOUT_DIRECTION_LTR
	add_child(control, true)


func _width_of(words: String) -> float:
	return _font.get_string_size(words, HORIZONTAL_ALIGNMENT_LEFT, -1, FONT_SIZE).x
