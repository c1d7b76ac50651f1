@tool
extends "ray_fan.gd"
## Finds how far each of a 3D fan of rays gets.
##
## As in 2D, it searches once for the shapes in reach. If they are a few boxes, spheres, cylinders
## and capsules, it meets each ray with them directly. Otherwise it leaves the rays to physics.

const MAX_SHAPES := 6
## With fewer rays, the search costs more than it saves.
const MIN_RAYS := 12
const SLACK := 0.01
# Geometry3D's cylinder lies along Z, and the physics one along Y.
const Y_TO_Z := Transform3D(Vector3.RIGHT, Vector3.BACK, Vector3.DOWN, Vector3.ZERO)

## Where each ray ends, in the fan's own frame.
var ends := PackedVector3Array()

# Jolt's own rays are faster than meeting shapes here.
var _is_jolt: bool = ProjectSettings.get_setting("physics/3d/physics_engine") == "Jolt Physics"
var _length := 1.0
var _ray := PhysicsRayQueryParameters3D.new()
var _reach := PhysicsShapeQueryParameters3D.new()
# It fits the rays closely, so that a level fan's search does not find the floor.
var _box := BoxShape3D.new()
var _box_centre := Vector3.ZERO
var _nearness := PackedFloat32Array()
# Of the shape being met.
var _kind := -1


func _init() -> void:
	_reach.shape = _box
	_queries = [_ray, _reach]


## Angles turn to the right of -Z, as in 2D, and elevations go up.
func aim(angles: PackedFloat32Array, elevations: PackedFloat32Array, length: float) -> void:
	_length = length
	ends.clear()
	var bounds := AABB()
	for elevation in elevations:
		var ahead := Vector3.FORWARD.rotated(Vector3.RIGHT, elevation) * length
		for angle in angles:
			ends.append(ahead.rotated(Vector3.DOWN, angle))
			bounds = bounds.expand(ends[-1])
	if bounds.is_finite():
		_box.size = bounds.grow(SLACK).size
		_box_centre = bounds.get_center()
	_hit_kinds.resize(ends.size())


## For each ray: 0 if it hits nothing, rising to 1 as the hit comes nearer.
func cast(space: PhysicsDirectSpaceState3D, pose: Transform3D) -> PackedFloat32Array:
	_nearness = PackedFloat32Array()
	_nearness.resize(ends.size())
	if _is_jolt or ends.size() < MIN_RAYS or not _cast_directly(space, pose):
		_cast_by_physics(space, pose)
	return _nearness


# Returns false if it comes upon something that only physics can meet.
func _cast_directly(space: PhysicsDirectSpaceState3D, pose: Transform3D) -> bool:
	_reach.transform = pose.translated_local(_box_centre)
	var nearby := space.intersect_shape(_reach, MAX_SHAPES + 1)
	if nearby.size() > MAX_SHAPES:
		return false
	for found in nearby:
		var collider := found["collider"] as PhysicsBody3D
		if collider == null:
			return false
		var body: RID = found["rid"]
		var index: int = found["shape"]
		var place: Transform3D = PhysicsServer3D.body_get_state(
			body, PhysicsServer3D.BODY_STATE_TRANSFORM
		)
		place *= PhysicsServer3D.body_get_shape_transform(body, index)
		# Distances in a scaled shape's frame are not those of the world.
		if not place.basis.get_scale().is_equal_approx(Vector3.ONE):
			return false
		if kinds:
			_kind = _kind_of(collider)
		if not _meet(PhysicsServer3D.body_get_shape(body, index), place.affine_inverse() * pose):
			return false
	return true


# `fan` is in the shape's frame. As in physics, a ray that starts inside a shape ignores it.
func _meet(shape: RID, fan: Transform3D) -> bool:
	match PhysicsServer3D.shape_get_type(shape):
		PhysicsServer3D.SHAPE_BOX:
			_meet_box(fan, PhysicsServer3D.shape_get_data(shape))
		PhysicsServer3D.SHAPE_SPHERE:
			_meet_sphere(fan, Vector3.ZERO, PhysicsServer3D.shape_get_data(shape))
		PhysicsServer3D.SHAPE_CYLINDER:
			var size: Dictionary = PhysicsServer3D.shape_get_data(shape)
			_meet_cylinder(Y_TO_Z * fan, size["height"], size["radius"])
		PhysicsServer3D.SHAPE_CAPSULE:
			var size: Dictionary = PhysicsServer3D.shape_get_data(shape)
			_meet_capsule(fan, size["height"], size["radius"])
		_:
			return false
	return true


func _meet_box(fan: Transform3D, half: Vector3) -> void:
	var box := AABB(-half, 2.0 * half)
	var from := fan.origin
	if box.has_point(from):
		return
	var i := 0
	for to: Vector3 in fan * ends:
		var entry: Variant = box.intersects_segment(from, to)
		if entry != null:
			var nearness := to.distance_to(entry) / _length
			if nearness > _nearness[i]:
				_nearness[i] = nearness
				_hit_kinds[i] = _kind
		i += 1


func _meet_sphere(fan: Transform3D, centre: Vector3, radius: float) -> void:
	var from := fan.origin
	if from.distance_to(centre) <= radius:
		return
	var i := 0
	for to: Vector3 in fan * ends:
		var entry := Geometry3D.segment_intersects_sphere(from, to, centre, radius)
		if entry:
			_keep(i, to.distance_to(entry[0]) / _length)
		i += 1


func _meet_cylinder(fan: Transform3D, height: float, radius: float) -> void:
	var from := fan.origin
	if absf(from.z) <= height / 2.0 and Vector2(from.x, from.y).length() <= radius:
		return
	var i := 0
	for to: Vector3 in fan * ends:
		var entry := Geometry3D.segment_intersects_cylinder(from, to, height, radius)
		if entry:
			_keep(i, to.distance_to(entry[0]) / _length)
		i += 1


func _meet_capsule(fan: Transform3D, height: float, radius: float) -> void:
	var tip := Vector3.UP * maxf(height / 2.0 - radius, 0.0)
	var from := fan.origin
	if from.distance_to(from.clamp(-tip, tip)) <= radius:
		return
	# Few rays come near it, and those are cheap to find.
	var box := AABB(-tip, 2.0 * tip).grow(radius)
	var turned := Y_TO_Z * from
	var i := 0
	for to: Vector3 in fan * ends:
		if box.intersects_segment(from, to) != null:
			var end := Y_TO_Z * to
			var entry := Geometry3D.segment_intersects_cylinder(turned, end, 2.0 * tip.y, radius)
			if entry:
				_keep(i, end.distance_to(entry[0]) / _length)
			for centre: Vector3 in [tip, -tip]:
				entry = Geometry3D.segment_intersects_sphere(from, to, centre, radius)
				if entry:
					_keep(i, to.distance_to(entry[0]) / _length)
		i += 1


func _keep(ray: int, nearness: float) -> void:
	if nearness > _nearness[ray]:
		_nearness[ray] = nearness
		_hit_kinds[ray] = _kind


func _cast_by_physics(space: PhysicsDirectSpaceState3D, pose: Transform3D) -> void:
	_ray.from = pose.origin
	var i := 0
	for to: Vector3 in pose * ends:
		_ray.to = to
		var hit := space.intersect_ray(_ray)
		if hit:
			_nearness[i] = to.distance_to(hit["position"]) / _length
			if kinds:
				_hit_kinds[i] = _kind_of(hit["collider"])
		i += 1
