extends Node2D
## Draws the first maze.

const Walker := preload("walker.gd")

const GOLD := Color("ffc94d")

var _shown := Vector2.ZERO
var _episodes := 0
var _found := 0

@onready var _walker: Walker = $"../Arenas".get_child(0)
@onready var _score: Label = $Score


func _ready() -> void:
	if DisplayServer.get_name() == "headless":
		queue_free()
	$Status.text = "The walker sees the sign once, at the start, and must remember it."
	_walker.finished.connect(_on_finished)
	_walker.episode_beginning.connect(func() -> void: _shown = Vector2.ZERO)


func _process(delta: float) -> void:
	_shown = _shown.lerp(_walker.cell, 1.0 - exp(-18.0 * delta))
	queue_redraw()


func _draw() -> void:
	var size := minf(1100.0 / (_walker.length + 1), 110.0)
	draw_set_transform(
		Vector2(640.0 - size * _walker.length / 2.0, 360.0), 0.0, Vector2.ONE * size / 100.0
	)
	var tile := StyleBoxFlat.new()
	tile.set_corner_radius_all(12)
	tile.bg_color = Color("1d2740")
	var cells: Array[Vector2] = [Vector2(_walker.length, -1), Vector2(_walker.length, 1)]
	for x in _walker.length + 1:
		cells.append(Vector2(x, 0))
	for cell in cells:
		draw_style_box(tile, Rect2(cell * 100.0, Vector2.ZERO).grow(46.0))

	var lit := Color(GOLD, clampf(1.0 - _shown.x * 0.6, 0.12, 1.0))
	var tip := Vector2(0, 26.0 * _walker.arm)
	var sign_at := Vector2(0, -100)
	var side := Vector2(28, 0)
	draw_colored_polygon([sign_at + tip, sign_at - tip + side, sign_at - tip - side], lit)
	var treasure := Vector2(_walker.length, _walker.arm) * 100.0
	draw_circle(treasure, 24.0, GOLD, true, -1.0, true)
	draw_circle(treasure, 15.0, Color("e09b1d"), false, 3.0, true)

	var centre := _shown * 100.0
	draw_circle(centre, 30.0, Color("5cbcff"), true, -1.0, true)
	for offset: float in [-6.0, 14.0]:
		draw_circle(centre + Vector2(offset, -5), 8.0, Color.WHITE, true, -1.0, true)
		draw_circle(centre + Vector2(offset + 3.0, -5), 4.0, Color("141b2b"), true, -1.0, true)


func _on_finished(found: bool) -> void:
	_episodes += 1
	_found += int(found)
	_score.text = "Found the treasure %d times out of %d" % [_found, _episodes]
