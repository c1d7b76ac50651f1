extends RefCounted
## Draws a decision's observations: numbers for small ones, a chart for long ones, and pictures.

const Decision := preload("decision.gd")
const Pictures := preload("pictures.gd")
const Sheet := preload("sheet.gd")

const MAX_NUMBERS := 18
const MAX_BARS := 138
const CHART_HEIGHT := 40.0
const MAX_TILE := 128.0
const MAX_CELL := 8.0
const TILES_IN_A_ROW := 4
const GAP := 4.0

var _sheet: Sheet
var _pictured: Decision
# By observation. A texture must live for as long as it is on the screen.
var _pictures: Dictionary[int, Array] = {}


func _init(sheet: Sheet) -> void:
	_sheet = sheet


func draw(decision: Decision, stack: int) -> void:
	if _pictured != decision:
		_pictured = decision
		_pictures.clear()
	for i in decision.entries.size():
		var entry := decision.entries[i]
		var values: Variant = decision.readings[i]
		if entry.shape.size() == 3:
			if not _pictures.has(i):
				var images := Pictures.of(values, entry.shape, stack)
				_pictures[i] = images.map(ImageTexture.create_from_image)
			_draw_pictures(entry, _pictures[i])
		elif values.size() <= MAX_NUMBERS:
			_draw_numbers(entry.name, Array(values))
		else:
			_draw_chart(entry.name, values)


func _draw_numbers(title: String, values: Array) -> void:
	var rows := ceili(values.size() / 2.0)
	if not _sheet.fit((rows + 1) * Sheet.LINE):
		return
	_sheet.pair(title, "")
	var span := 2.0 * maxf(1.0, maxf(values.max(), -values.min()))
	var first := _sheet.row(rows * Sheet.LINE).position
	for i in values.size():
		var offset := Vector2((Sheet.WIDTH / 2.0 + 8.0) * int(i >= rows), Sheet.LINE * (i % rows))
		var cell := Rect2(first + offset, Vector2(Sheet.WIDTH / 2.0 - 8.0, Sheet.LINE))
		_sheet.text(cell, str(i), Sheet.FAINT)
		_sheet.bar(Sheet.part(cell, 20, 64), 0.5, 0.5 + values[i] / span, Sheet.color_of(values[i]))
		_sheet.text(cell, Sheet.number(values[i]), Sheet.TEXT, true)


func _draw_chart(title: String, values: Variant) -> void:
	if not _sheet.fit(CHART_HEIGHT + Sheet.LINE):
		return
	var stride := ceili(values.size() / float(MAX_BARS))
	var bars := range(0, values.size(), stride).map(func(at: int) -> float: return values[at])
	var count := str(bars.size()) if stride == 1 else "%d of %d" % [bars.size(), values.size()]
	var extremes := "%s to %s" % [Sheet.number(bars.min()), Sheet.number(bars.max())]
	_sheet.pair("%s (%s)" % [title, count], extremes)
	_sheet.chart(_sheet.row(CHART_HEIGHT).grow_individual(0, -2, 0, -4), bars, bars.size(), 1.0)


func _draw_pictures(entry: Dictionary, textures: Array) -> void:
	var across := mini(textures.size(), TILES_IN_A_ROW)
	var shape := Vector2(entry.shape[2], entry.shape[1])
	var width := (Sheet.WIDTH - GAP * (across - 1)) / across
	var tile := shape * minf(MAX_CELL, minf(width / shape.x, MAX_TILE / shape.y))
	if not _sheet.fit(Sheet.LINE + ceilf(textures.size() / float(across)) * (tile.y + GAP)):
		return
	_sheet.pair(entry.name, " × ".join(entry.shape.map(str)))
	var area := Rect2()
	for i in textures.size():
		if i % across == 0:
			area = _sheet.row(tile.y + GAP)
		var corner := area.position + Vector2((i % across) * (tile.x + GAP), 1.0)
		_sheet.draw_texture_rect(textures[i], Rect2(corner, tile), false)
