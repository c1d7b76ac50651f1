@tool
class_name RLRaySensor2D
extends RLSensor2D
## Casts a fan of rays. Each reads 0 if it hits nothing, rising to 1 as the hit comes nearer.
##
## The rays turn with the sensor, and ignore the body that carries it.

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
		_query.collision_mask = value
## Whether an [Area2D] stops a ray, as a body does.
@export var collide_with_areas := false:
	set(value):
		collide_with_areas = value
		_query.collide_with_areas = value

## Where each ray ends, relative to the sensor.
var ends := PackedVector2Array()

var _query := PhysicsRayQueryParameters2D.new()
var _world: World2D


func _init() -> void:
	_query.collision_mask = collision_mask
	_aim()


func _enter_tree() -> void:
	_world = get_world_2d()
	var carrier := get_parent()
	while carrier and not carrier is CollisionObject2D:
		carrier = carrier.get_parent()
	if carrier:
		_query.exclude = [carrier.get_rid()]


func _draw() -> void:
	if Engine.is_editor_hint():
		draw_set_transform_matrix(global_transform.affine_inverse() * get_pose().orthonormalized())
		for end in ends:
			draw_line(Vector2.ZERO, end, RAY_COLOR)


func read() -> PackedFloat32Array:
	var nearness := PackedFloat32Array()
	nearness.resize(ray_count)
	var pose := get_pose().orthonormalized()
	var origin := pose.origin
	var space := _world.direct_space_state
	var query := _query
	query.from = origin
	var i := 0
	for end: Vector2 in pose * ends:
		query.to = end
		var hit := space.intersect_ray(query)
		if hit:
			nearness[i] = 1.0 - origin.distance_to(hit["position"]) / length
		i += 1
	return nearness


func get_reach() -> float:
	return length


func _aim() -> void:
	ends.resize(ray_count)
	for i in ray_count:
		var turn := float(i) / ray_count
		if spread < 360.0:
			turn = float(i) / (ray_count - 1) - 0.5 if ray_count > 1 else 0.0
		ends[i] = Vector2.from_angle(deg_to_rad(spread) * turn) * length
	queue_redraw()
