@tool
extends RefCounted
## Lets one piece of logic serve 2D and 3D. A 2D point (x, y) counts as (x, 0, y).

## Marks the root of each copy that [RLArenas] makes.
const ARENA := &"_gdgym_arena"


static func lift(point: Vector2) -> Vector3:
	return Vector3(point.x, 0.0, point.y)


## The pose in 3D, without its scale.
static func lift_pose(pose: Transform2D) -> Transform3D:
	var x := pose.x.normalized()
	var y := pose.y.normalized()
	var origin := Vector3(pose.origin.x, 0.0, pose.origin.y)
	return Transform3D(Vector3(x.x, 0.0, x.y), Vector3.UP, Vector3(y.x, 0.0, y.y), origin)


static func flatten(points: PackedVector3Array) -> PackedVector2Array:
	var flat := PackedVector2Array()
	for point in points:
		flat.append(Vector2(point.x, point.z))
	return flat


## The node itself or its nearest ancestor that is of this engine class, or null.
static func nearest(node: Node, type: String) -> Node:
	while node and not node.is_class(type):
		node = node.get_parent()
	return node


## The root of the arena copy that holds a node, or null.
static func arena_of(node: Node) -> Node:
	while node and not node.has_meta(ARENA):
		node = node.get_parent()
	return node
