@tool
extends RefCounted
## Measures the room that a scene takes up. A 2D point (x, y) counts as (x, 0, y).

const Space := preload("../sensors/space.gd")


## The box around every node, collision shape, mesh, sprite and tile.
static func of(root: Node) -> AABB:
	var box := AABB(place_of(root), Vector3.ZERO)
	for node in root.find_children("*", "", true, false):
		if node is Node2D:
			var rect: Rect2 = node.global_transform * _local_rect(node)
			box = box.expand(Space.lift(rect.position)).expand(Space.lift(rect.end))
		elif (node is ColorRect or node is TextureRect) and node.get_canvas_layer_node() == null:
			var rect: Rect2 = node.get_global_rect()
			box = box.expand(Space.lift(rect.position)).expand(Space.lift(rect.end))
		elif node is Node3D and not (node is Camera3D or node is Light3D):
			box = box.merge(node.global_transform * _local_box(node))
	return box


## How far the scene's farthest-seeing sensor sees.
static func reach(root: Node) -> float:
	var farthest := 0.0
	for node in root.find_children("*", "", true, false):
		if (node is RLSensor2D or node is RLSensor3D) and not Engine.is_editor_hint():
			farthest = maxf(farthest, node.get_reach())
	return farthest


static func has_physics(root: Node) -> bool:
	for type: String in ["CollisionObject2D", "CollisionObject3D", "TileMapLayer", "GridMap"]:
		if root.is_class(type) or root.find_children("*", type, true, false):
			return true
	return false


static func has_camera(root: Node) -> bool:
	for node in root.find_children("*", "", true, false):
		if node is RLCameraSensor2D or node is RLCameraSensor3D:
			return true
	return false


## Where a node is, or else its nearest ancestor that has a position.
static func place_of(node: Node) -> Vector3:
	while node:
		if node is Node2D:
			return Space.lift(node.global_position)
		if node is Node3D:
			return node.global_position
		node = node.get_parent()
	return Vector3.ZERO


static func _local_rect(node: Node2D) -> Rect2:
	var rect := Rect2()
	if node is CollisionShape2D and node.shape:
		rect = node.shape.get_rect()
	elif node is Sprite2D:
		rect = node.get_rect()
	elif node is CollisionPolygon2D or node is Polygon2D:
		for point: Vector2 in node.polygon:
			rect = rect.expand(point)
	elif node is TileMapLayer and node.tile_set:
		var cells: Rect2i = node.get_used_rect().grow(1)
		rect = rect.expand(node.map_to_local(cells.position)).expand(node.map_to_local(cells.end))
	return rect


static func _local_box(node: Node3D) -> AABB:
	var box := AABB()
	if node is CollisionShape3D and node.shape:
		box = node.shape.get_debug_mesh().get_aabb()
	elif node is CSGBox3D:  # Its mesh is not built until the end of the frame.
		box = AABB(-node.size / 2.0, node.size)
	elif node is GeometryInstance3D:
		box = node.get_aabb()
	elif node.is_class("GridMap"):
		for cell: Vector3i in node.call(&"get_used_cells"):
			box = box.expand(node.call(&"map_to_local", cell))
	return box
