extends RigidBody3D
## A player's body. Damping and a constant force move it, so it needs no script on each tick.

enum Pace { RUN, SPRINT, CREEP }

const RUN_SPEED := 5.0
const PACE_SPEEDS: Array[float] = [1.0, 1.6, 0.4]
## What each pace does to stamina over one decision.
const PACE_STAMINA: Array[float] = [0.02, -0.125, 0.08]

var speed_factor := 1.0
var stamina := 1.0
var pace := Pace.RUN


func can_sprint() -> bool:
	return stamina >= -PACE_STAMINA[Pace.SPRINT]


func steer(direction: Vector2, new_pace: Pace) -> void:
	pace = new_pace
	stamina = clampf(stamina + PACE_STAMINA[pace], 0.0, 1.0)
	var target := direction.limit_length() * (RUN_SPEED * PACE_SPEEDS[pace] * speed_factor)
	constant_force = Vector3(target.x, 0.0, target.y) * (linear_damp * mass)


func place(at: Vector3) -> void:
	position = at
	linear_velocity = Vector3.ZERO
	stamina = 1.0
	force_update_transform()
