@tool
extends "ray_fan.gd"
## Finds how far each of a fan of rays gets.
##
## Each physics ray searches the whole space, and that search is most of its cost. So this searches
## once, for all the shapes in reach. If they are a few rectangles and circles, it meets each ray
## with them directly. Otherwise it leaves the rays to physics. The results are the same.

const MAX_SHAPES := 8

## Where each ray ends, in the fan's own frame.
var ends := PackedVector2Array()

var _ends_3d := PackedVector3Array()
var _ray := PhysicsRayQueryParameters2D.new()
var _reach := PhysicsShapeQueryParameters2D.new()
var _circle := CircleShape2D.new()
var _nearness := PackedFloat32Array()
# Of the shape being met.
var _kind := -1


func _init() -> void:
	_reach.shape = _circle
	_queries = [_ray, _reach]


func aim(angles: PackedFloat32Array, length: float) -> void:
	_circle.radius = length
	ends.clear()
	_ends_3d.clear()
	for angle in angles:
		ends.append(Vector2.from_angle(angle) * length)
		_ends_3d.append(Vector3(ends[-1].x, ends[-1].y, 0.0))
	_hit_kinds.resize(ends.size())


## For each ray: 0 if it hits nothing, rising to 1 as the hit comes nearer.
func cast(space: PhysicsDirectSpaceState2D, pose: Transform2D) -> PackedFloat32Array:
	_nearness = PackedFloat32Array()
	_nearness.resize(ends.size())
	_reach.transform = pose
	var nearby := space.intersect_shape(_reach, MAX_SHAPES + 1)
	if nearby.size() > MAX_SHAPES:
		return _cast_by_physics(space, pose)
	for found in nearby:
		var body: RID = found["rid"]
		var index: int = found["shape"]
		if _ray.collide_with_areas and not found["collider"] is PhysicsBody2D:
			return _cast_by_physics(space, pose)
		if kinds:
			_kind = _kind_of(found["collider"])
		var shape := PhysicsServer2D.body_get_shape(body, index)
		var place: Transform2D = PhysicsServer2D.body_get_state(
			body, PhysicsServer2D.BODY_STATE_TRANSFORM
		)
		place *= PhysicsServer2D.body_get_shape_transform(body, index)
		var type := PhysicsServer2D.shape_get_type(shape)
		if type == PhysicsServer2D.SHAPE_RECTANGLE:
			_meet_rectangle(place.affine_inverse() * pose, PhysicsServer2D.shape_get_data(shape))
		elif type == PhysicsServer2D.SHAPE_CIRCLE:
			_meet_circle(place.affine_inverse() * pose, PhysicsServer2D.shape_get_data(shape))
		else:
			return _cast_by_physics(space, pose)
	return _nearness


# `fan` is in the shape's frame. As in physics, a ray that starts inside a shape ignores it.
func _meet_rectangle(fan: Transform2D, half: Vector2) -> void:
	# Only the 3D box tells where a segment enters it.
	var box := AABB(Vector3(-half.x, -half.y, -1.0), Vector3(2.0 * half.x, 2.0 * half.y, 2.0))
	var from := Vector3(fan.origin.x, fan.origin.y, 0.0)
	if box.has_point(from):
		return
	var across := Vector3(fan.x.x, fan.x.y, 0.0)
	var down := Vector3(fan.y.x, fan.y.y, 0.0)
	var i := 0
	for to: Vector3 in Transform3D(across, down, Vector3.BACK, from) * _ends_3d:
		var entry: Variant = box.intersects_segment(from, to)
		if entry != null:
			var nearness := to.distance_to(entry) / to.distance_to(from)
			if nearness > _nearness[i]:
				_nearness[i] = nearness
				_hit_kinds[i] = _kind
		i += 1


func _meet_circle(fan: Transform2D, radius: float) -> void:
	if fan.origin.length() <= radius:
		return
	var i := 0
	for to: Vector2 in fan * ends:
		var share := Geometry2D.segment_intersects_circle(fan.origin, to, Vector2.ZERO, radius)
		if share >= 0.0 and 1.0 - share > _nearness[i]:
			_nearness[i] = 1.0 - share
			_hit_kinds[i] = _kind
		i += 1


func _cast_by_physics(space: PhysicsDirectSpaceState2D, pose: Transform2D) -> PackedFloat32Array:
	_ray.from = pose.origin
	var i := 0
	for to: Vector2 in pose * ends:
		_ray.to = to
		var hit := space.intersect_ray(_ray)
		_nearness[i] = to.distance_to(hit["position"]) / _circle.radius if hit else 0.0
		if kinds and hit:
			_hit_kinds[i] = _kind_of(hit["collider"])
		i += 1
	return _nearness
