extends Node2D
## What only a person needs: the trail, rays, eyes and score, and taking over by keyboard.

const TRAIL_POINTS := 28
const JUMP_DISTANCE := 80.0

var _trail := PackedVector2Array()
var _nearness := PackedFloat32Array()

@onready var _ball: RigidBody2D = $"../Arenas".get_child(0).get_node("Ball")
@onready var _agent: RLAgent = _ball.get_node("Agent")
@onready var _rays: RLRaySensor2D = _ball.get_node("Rays")
@onready var _model := _agent.model
@onready var _score: Label = $Score
@onready var _hint: Label = $Hint


func _ready() -> void:
	if DisplayServer.get_name() == "headless":
		queue_free()


func _physics_process(_delta: float) -> void:
	if _trail and _trail[-1].distance_to(_ball.position) > JUMP_DISTANCE:
		_trail.clear()
	_trail.append(_ball.position)
	_trail = _trail.slice(-TRAIL_POINTS)
	_nearness = _rays.read()
	var totals := RLStats.totals
	_score.text = "Fruit %d     Wall hits %d" % [totals[&"fruit"], totals[&"wall_hits"]]
	_hint.text = "Arrow keys: take over" if _agent.model else "Space: let the policy play"
	queue_redraw()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_accept"):
		_agent.model = _model
	for key: StringName in [&"ui_left", &"ui_right", &"ui_up", &"ui_down"]:
		if event.is_action_pressed(key):
			_agent.model = null


func _draw() -> void:
	var centre := _ball.position
	for i in _trail.size():
		var age := float(i) / TRAIL_POINTS
		if _trail[i].distance_to(centre) > 30.0:
			draw_circle(
				_trail[i], 3.0 + 11.0 * age, Color(0.36, 0.74, 1, 0.3 * age), true, -1, true
			)
	for i in _nearness.size():
		var end := centre + _rays.get_ends()[i] * (1.0 - _nearness[i])
		var color := Color(1.0, 0.5, 0.55, 0.6) if _nearness[i] > 0.0 else Color(1, 1, 1, 0.09)
		draw_line(centre + _rays.get_ends()[i].limit_length(32.0), end, color, 1.0, true)
		if _nearness[i] > 0.0:
			draw_circle(end, 4.0, Color("ffd0d6"), true, -1.0, true)
	var gaze := _ball.linear_velocity / 500.0
	for side: float in [-10.0, 10.0]:
		var eye := centre + Vector2(side, -4.0) + gaze * 7.0
		draw_circle(eye, 8.0, Color.WHITE, true, -1.0, true)
		draw_circle(eye + gaze * 3.5, 4.0, Color("141b2b"), true, -1.0, true)
