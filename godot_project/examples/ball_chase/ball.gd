extends RigidBody2D
## The ball. Physics moves it, so it needs no script on each tick.

const RADIUS := 30.0
const TOP_SPEED := 500.0
## The share of the gap to the target velocity that is closed on each tick.
const RESPONSE := 0.18


func _ready() -> void:
	# Damping takes this share of the velocity each tick, and steer() adds that of the target.
	linear_damp = RESPONSE * ProjectSettings.get_setting("physics/common/physics_ticks_per_second")


func _draw() -> void:
	draw_circle(Vector2.ZERO, RADIUS + 8.0, Color(0.3, 0.75, 1.0, 0.12), true, -1.0, true)
	draw_circle(Vector2.ZERO, RADIUS, Color("2f9bf0"), true, -1.0, true)
	draw_circle(Vector2(-3, -3), RADIUS - 6.0, Color("5cbcff"), true, -1.0, true)


func steer(direction: Vector2) -> void:
	constant_force = direction.limit_length() * (TOP_SPEED * linear_damp * mass)


func place(at: Vector2) -> void:
	position = at
	linear_velocity = Vector2.ZERO
	# Setting the position alone can be undone by the physics step.
	PhysicsServer2D.body_set_state(
		get_rid(), PhysicsServer2D.BODY_STATE_TRANSFORM, global_transform
	)
