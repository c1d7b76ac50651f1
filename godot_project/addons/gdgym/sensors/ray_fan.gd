@tool
extends RefCounted
## What fans of rays share in 2D and 3D: their angles, their filters and the kinds that they hit.

## The groups that rays tell apart.
var kinds: Array[StringName] = []

var _queries: Array[RefCounted] = []
# For each ray, an index into the kinds, or -1. It is left stale for a ray that hits nothing.
var _hit_kinds := PackedInt32Array()


## Angles spread evenly about 0. A full circle starts at 0.
static func angles_of(count: int, spread: float) -> PackedFloat32Array:
	var angles := PackedFloat32Array()
	for i in count:
		var turn := float(i) / count
		if spread < 360.0:
			turn = float(i) / (count - 1) - 0.5 if count > 1 else 0.0
		angles.append(deg_to_rad(spread) * turn)
	return angles


func problem(length: float, mask: int) -> String:
	if not (length > 0.0 and is_finite(length)):
		return "has a Length of %s. Make it a finite distance above 0." % length
	if mask == 0:
		return "can hit nothing. Choose a layer in its Collision Mask."
	return "has an empty entry in Kinds. Name a group, or remove it." if kinds.has(&"") else ""


## Sets a property that ray and shape queries share, such as the collision mask.
func filter(property: StringName, value: Variant) -> void:
	for query in _queries:
		query.set(property, value)


## Makes the rays pass through a collision object, or through none if it is null.
func ignore(carrier: Node) -> void:
	var own: Array[RID] = []
	if carrier:
		own.append(carrier.get_rid())
	filter(&"exclude", own)


## Follows each ray's nearness, from the latest cast, with a one-hot of the kind that it hit.
func label(nearness: PackedFloat32Array) -> PackedFloat32Array:
	var stride := kinds.size() + 1
	var reading := PackedFloat32Array()
	reading.resize(nearness.size() * stride)
	for i in nearness.size():
		if nearness[i] > 0.0:
			reading[i * stride + 1 + _hit_kinds[i]] = 1.0  # With no kind, the next line undoes it.
			reading[i * stride] = nearness[i]
	return reading


func _kind_of(collider: Object) -> int:
	var node := collider as Node
	if node:
		for i in kinds.size():
			if node.is_in_group(kinds[i]):
				return i
	return -1
