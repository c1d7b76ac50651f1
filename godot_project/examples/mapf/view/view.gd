extends Node2D
## What the views of both policies share: the board, the camera, the lines of text and the keys.

const Arenas := preload("../arenas.gd")
const Board := preload("board.gd")
const Camera := preload("camera.gd")
const Launch := preload("res://addons/gdgym/drivers/launch.gd")

## In steps a second.
const SPEEDS: PackedFloat32Array = [1, 2, 4, 6, 10, 15, 30]
const SOLVED_COLOR := Color("7be0a8")

var _speed := 3
var _paused := false
# A model from the command line fits only one of the policies.
var _given_models: Array = Launch.setting("models", [])

@onready var _board: Board = $Board
@onready var _camera: Camera = $Camera
@onready var _status: Label = $Text/Status


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo() and _camera.map_size:
		_on_key((event as InputEventKey).keycode)


func _on_key(key: Key) -> void:
	match key:
		KEY_SPACE:
			_paused = not _paused
		KEY_N:
			_next_world()
		KEY_F:
			_camera.fit()
		KEY_UP:
			_set_speed(_speed + 1)
		KEY_DOWN:
			_set_speed(_speed - 1)
		KEY_P when _given_models.is_empty():
			(get_parent() as Arenas).switch_policy()


func _next_world() -> void:
	pass


func _set_speed(index: int) -> void:
	_speed = clampi(index, 0, SPEEDS.size() - 1)


func _steps_per_second() -> float:
	return SPEEDS[_speed]


func _show_hint(own: String) -> void:
	var shared := "     Wheel: zoom     F: fit     Space: pause     N: next world     Up, Down: speed"
	($Text/Hint as Label).text = own + shared + ("" if _given_models else "     P: other policy")


func _show_status(agents: int, solved: bool, own: String) -> void:
	var pace := "Paused" if _paused else "%d steps/s" % maxi(roundi(_steps_per_second()), 1)
	var facts := [_board.step, _board.arrived, agents, own, pace]
	_status.label_settings.font_color = SOLVED_COLOR if solved else Color.WHITE
	_status.text = "Step %d     Arrived %d / %d     %s     %s" % facts
