@tool
extends "ray_fan.gd"
## Finds how far each of a 3D fan of rays gets.

## Where each ray ends, in the fan's own frame.
var ends := PackedVector3Array()

var _length := 1.0
var _ray := PhysicsRayQueryParameters3D.new()


func _init() -> void:
	_queries = [_ray]


## Angles turn to the right of -Z, as in 2D, and elevations go up.
func aim(angles: PackedFloat32Array, elevations: PackedFloat32Array, length: float) -> void:
	_length = length
	ends.clear()
	for elevation in elevations:
		var ahead := Vector3.FORWARD.rotated(Vector3.RIGHT, elevation) * length
		for angle in angles:
			ends.append(ahead.rotated(Vector3.DOWN, angle))
	_hit_kinds.resize(ends.size())


## For each ray: 0 if it hits nothing, rising to 1 as the hit comes nearer.
func cast(space: PhysicsDirectSpaceState3D, pose: Transform3D) -> PackedFloat32Array:
	_nearness = PackedFloat32Array()
	_nearness.resize(ends.size())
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
	return _nearness
