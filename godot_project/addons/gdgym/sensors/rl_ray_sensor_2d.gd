@tool
class_name RLRaySensor2D
extends RLSensor2D
## Casts a fan of rays. Each reads 0 if it hits nothing, rising to 1 as the hit comes nearer.
##
## The rays turn with the sensor, and ignore the body that carries it.

const RayFan := preload("ray_fan_2d.gd")

const RAY_COLOR := Color(0.4, 0.8, 1.0, 0.6)

## How many rays there are.
@export_range(1, 64, 1, "or_greater") var ray_count := 16:
	set(value):
		ray_count = maxi(value, 1)
		_aim()
## How far each ray sees.
@export_range(1, 2000, 1, "or_greater", "suffix:px") var length := 200.0:
	set(value):
		length = value
		_aim()
## The angle that the fan covers, centred on the x axis. A full circle starts on the x axis.
@export_range(0, 360, 1, "degrees") var spread := 360.0:
	set(value):
		spread = value
		_aim()
## The physics layers that stop a ray.
@export_flags_2d_physics var collision_mask := 1:
	set(value):
		collision_mask = value
		_fan.filter(&"collision_mask", value)
## Whether an [Area2D] stops a ray, as a body does.
@export var collide_with_areas := false:
	set(value):
		collide_with_areas = value
		_fan.filter(&"collide_with_areas", value)

var _fan := RayFan.new()
var _world: World2D


func _init() -> void:
	_fan.filter(&"collision_mask", collision_mask)
	_aim()


func _enter_tree() -> void:
	_world = get_world_2d()
	var carrier := get_parent()
	while carrier and not carrier is CollisionObject2D:
		carrier = carrier.get_parent()
	if carrier:
		var own: Array[RID] = [carrier.get_rid()]
		_fan.filter(&"exclude", own)


func _draw() -> void:
	if Engine.is_editor_hint():
		draw_set_transform_matrix(global_transform.affine_inverse() * get_pose().orthonormalized())
		for end in _fan.ends:
			draw_line(Vector2.ZERO, end, RAY_COLOR)


func read() -> PackedFloat32Array:
	return _fan.cast(_world.direct_space_state, get_pose().orthonormalized())


## Where each ray ends, in the sensor's own frame.
func get_ends() -> PackedVector2Array:
	return _fan.ends


func get_reach() -> float:
	return length


func _aim() -> void:
	var angles := PackedFloat32Array()
	for i in ray_count:
		var turn := float(i) / ray_count
		if spread < 360.0:
			turn = float(i) / (ray_count - 1) - 0.5 if ray_count > 1 else 0.0
		angles.append(deg_to_rad(spread) * turn)
	_fan.aim(angles, length)
	queue_redraw()
