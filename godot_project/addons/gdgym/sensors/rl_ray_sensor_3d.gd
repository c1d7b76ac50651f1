@tool
@icon("../icons/ray_sensor_3d.svg")
class_name RLRaySensor3D
extends RLSensor3D
## Casts a fan of rays. Each reads 0 if it hits nothing, rising to 1 as the hit comes nearer.
##
## The fan lies in the sensor's XZ plane, and is read from left to right. The rays turn with the
## sensor, and ignore the body that carries it.

const _RayFan := preload("ray_fan_3d.gd")

## How many rays there are in each row.
@export_range(1, 64, 1, "or_greater") var ray_count := 16:
	set(value):
		ray_count = maxi(value, 1)
		_aim()
## How far each ray sees.
@export_range(0.1, 100, 0.1, "or_greater", "suffix:m") var length := 10.0:
	set(value):
		length = value
		_aim()
## The angle that the fan covers, centred on -Z. A full circle starts on -Z.
@export_range(0, 360, 1, "degrees") var spread := 360.0:
	set(value):
		spread = value
		_aim()
## How many rows of rays there are. They are read from the lowest to the highest.
@export_range(1, 16, 1, "or_greater") var row_count := 1:
	set(value):
		row_count = maxi(value, 1)
		_aim()
## The angle from the lowest row to the highest, centred on the XZ plane.
@export_range(0, 180, 1, "degrees") var row_spread := 30.0:
	set(value):
		row_spread = value
		_aim()
## The physics layers that stop a ray.
@export_flags_3d_physics var collision_mask := 1:
	set(value):
		collision_mask = value
		_fan.filter(&"collision_mask", value)
## Whether an [Area3D] stops a ray, as a body does.
@export var collide_with_areas := false:
	set(value):
		collide_with_areas = value
		_fan.filter(&"collide_with_areas", value)
## Groups to tell apart. Each ray's number is then followed by one for each kind: 1 for the first of
## these groups that the thing it hit is in, and 0 for the others.
@export var kinds: Array[StringName] = []:
	set(value):
		kinds = value
		_fan.kinds = value

var _fan := _RayFan.new()
var _world: World3D


func _init() -> void:
	_fan.kinds = kinds
	_fan.filter(&"collision_mask", collision_mask)
	_aim()


func _enter_tree() -> void:
	_world = get_world_3d()
	_fan.ignore(_Space.nearest(self, "CollisionObject3D"))


## Each ray's nearness, followed by one number for each of [member kinds].
func read() -> PackedFloat32Array:
	if kinds:
		return _fan.label(_fan.cast(_world.direct_space_state, get_pose().orthonormalized()))
	return _fan.cast(_world.direct_space_state, get_pose().orthonormalized())


## Where each ray ends, in the sensor's own frame.
func get_ends() -> PackedVector3Array:
	return _fan.ends


## How far the sensor sees. [RLArenas] keeps its copies at least this far apart.
func get_reach() -> float:
	return length


func _get_problem() -> String:
	return _fan.problem(length, collision_mask)


func _get_outline() -> PackedVector3Array:
	return _Sketch.spokes(_fan.ends)


func _aim() -> void:
	_fan.aim(_RayFan.angles_of(ray_count, spread), _RayFan.angles_of(row_count, row_spread), length)
