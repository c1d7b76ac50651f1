extends Node2D
## Draws the first board, and lets a person play on it. The sides swap after each game.

const Board := preload("board.gd")

const CELL := 170.0
const CORNER := Vector2(385, 120)
const COLORS: Array[Color] = [Color("5cbcff"), Color("ffa93d")]

var _results := {"You": 0, "Draws": 0, "Policy": 0}

@onready var _board: Board = $"../Arenas".get_child(0)
@onready var _status: Label = $Status
@onready var _score: Label = $Score


func _ready() -> void:
	if DisplayServer.get_name() == "headless" or $"../Arenas".get_child_count() > 1:
		queue_free()
		return
	_board.changed.connect(_on_changed)
	_board.finished.connect(_on_finished)
	_board.person = 0
	_board.start()


func _unhandled_input(event: InputEvent) -> void:
	if not (event is InputEventMouseButton and event.pressed):
		return
	var at := Vector2i(((get_global_mouse_position() - CORNER) / CELL).floor())
	if _board.is_over:
		_board.person = 1 - _board.person
		_board.start()
	elif _board.turn == _board.person and Rect2i(0, 0, 3, 3).has_point(at):
		_board.place(at.y * 3 + at.x)


func _draw() -> void:
	var tile := StyleBoxFlat.new()
	tile.set_corner_radius_all(18)
	var line := _board.winning_line
	for cell in 9:
		var centre := CORNER + (Vector2(cell % 3, floori(cell / 3.0)) + Vector2(0.5, 0.5)) * CELL
		tile.bg_color = Color("34456b" if cell in [line.x, line.y, line.z] else "1d2740")
		draw_style_box(tile, Rect2(centre, Vector2.ZERO).grow(CELL / 2.0 - 6.0))
		if _board.cells[cell] == 0:
			for arm: Vector2 in [Vector2(42, 42), Vector2(42, -42)]:
				draw_line(centre - arm, centre + arm, COLORS[0], 16.0, true)
		elif _board.cells[cell] == 1:
			draw_circle(centre, 44.0, COLORS[1], false, 15.0, true)


func _on_changed() -> void:
	_status.text = "You are %s. Click a cell." % "XO"[_board.person]
	_show_score()
	queue_redraw()


func _on_finished(winner: int) -> void:
	var who := "Draws" if winner == Board.NOBODY else "You" if winner == _board.person else "Policy"
	_results[who] += 1
	var verdict: String = {"You": "You win!", "Draws": "A draw.", "Policy": "The policy wins."}[who]
	_status.text = verdict + " Click to swap sides and play again."
	_show_score()


func _show_score() -> void:
	_score.text = "You %d     Draws %d     Policy %d" % _results.values()
