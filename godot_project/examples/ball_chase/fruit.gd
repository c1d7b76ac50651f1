extends Area2D
## An orange.

const RADIUS := 30.0


func _draw() -> void:
	draw_circle(Vector2.ZERO, RADIUS + 8.0, Color(1.0, 0.6, 0.15, 0.12), true, -1.0, true)
	draw_circle(Vector2.ZERO, RADIUS, Color("f08a1d"), true, -1.0, true)
	draw_circle(Vector2(-3, -3), RADIUS - 6.0, Color("ffa93d"), true, -1.0, true)
	draw_circle(Vector2(-11, -11), 5.0, Color("ffd9a0"), true, -1.0, true)
	draw_set_transform(Vector2(11, -30), -0.5, Vector2(1.0, 0.45))
	draw_circle(Vector2.ZERO, 14.0, Color("5cc46a"), true, -1.0, true)
