@tool
extends RefCounted
## Makes the readings of a grid sensor, in 2D or 3D. The grid lies in the XZ plane.

const Census := preload("census.gd")
const Space := preload("space.gd")

## The most shapes that one physics search reports.
const MAX_SHAPES := 64
## A shape that only touches a cell's edge is not in it.
const CELL_SHARE := 0.98

var kinds: Array[StringName] = []
var cells := Vector2i.ONE
var cell_size := 1.0
var height := 1.0
var collision_mask := 0

var _sensor: Node
var _flat: bool
var _censuses: Dictionary[StringName, Census] = {}
var _own := {}
var _arena: Node
var _reading := PackedFloat32Array()
# The 2D or 3D physics space, and a query for each size of block.
var _space: Object
var _queries: Dictionary[Vector3, RefCounted] = {}


func _init(sensor: Node) -> void:
	_sensor = sensor
	_flat = sensor is Node2D


## The sensor may now be in another arena, or on another character.
func enter_tree() -> void:
	_censuses.clear()
	_own = Census.own_nodes(_sensor)
	_arena = Space.arena_of(_sensor)


func shape() -> PackedInt32Array:
	return [maxi(kinds.size(), 1), cells.y, cells.x]


func problem() -> String:
	if kinds.is_empty() or kinds.has(&""):
		return "needs a group's name in each entry of Kinds, and at least one entry."
	if not (cell_size > 0.0 and is_finite(cell_size)):
		return "has a Cell Size of %s. Make it a finite distance above 0." % cell_size
	return "" if height > 0.0 else "has a Height of %s. Make it more than 0." % height


## Both ends of each line between cells.
func outline() -> PackedVector3Array:
	var half := Vector2(cells) * cell_size / 2.0
	var lines := PackedVector3Array()
	for column in cells.x + 1:
		var x := column * cell_size - half.x
		lines.append_array([Vector3(x, 0.0, -half.y), Vector3(x, 0.0, half.y)])
	for row in cells.y + 1:
		var z := row * cell_size - half.y
		lines.append_array([Vector3(-half.x, 0.0, z), Vector3(half.x, 0.0, z)])
	return lines


func read(pose: Transform3D, agent: RLAgent) -> PackedFloat32Array:
	_reading = PackedFloat32Array()
	_reading.resize(maxi(kinds.size(), 1) * cells.x * cells.y)
	if not (cell_size > 0.0 and height > 0.0):
		return _reading
	var size := Vector3(cells.x * cell_size, 0.0 if _flat else height, cells.y * cell_size)
	# In the grid's own units, a cell is a unit cube and the first one starts at the origin.
	var grid := pose.translated_local(-size / 2.0)
	grid = grid.scaled_local(Vector3(cell_size, 1.0 if _flat else height, cell_size))
	var to_grid := grid.affine_inverse()
	for i in kinds.size():
		if not _censuses.has(kinds[i]):
			_censuses[kinds[i]] = Census.of(_sensor, kinds[i])
		var census := _censuses[kinds[i]]
		census.update(agent)
		_mark_origins(census, census.around(pose.origin, size.length() / 2.0), to_grid, i)
	if collision_mask:
		_space = (_sensor.get_world_2d() if _flat else _sensor.get_world_3d()).direct_space_state
		_mark_shapes(grid, pose.basis, Rect2i(Vector2i.ZERO, cells))
	return _reading


func _mark_origins(census: Census, ids: PackedInt32Array, to_grid: Transform3D, kind: int) -> void:
	var places := census.places
	var nodes := census.nodes
	var inside := AABB(Vector3.ZERO, Vector3(cells.x, 1.0, cells.y))
	for id in ids:
		var place := to_grid * places[id]
		if inside.has_point(place) and place.x < cells.x and place.z < cells.y:
			if is_instance_valid(nodes[id]) and not _own.has(nodes[id]):
				_reading[(kind * cells.y + int(place.z)) * cells.x + int(place.x)] = 1.0


# Halves a block of cells for as long as something is in it, so that empty space costs little.
func _mark_shapes(grid: Transform3D, turn: Basis, block: Rect2i) -> void:
	var found := _search(grid, turn, block)
	var is_cell := block.size == Vector2i.ONE
	var occupied := found.size() == MAX_SHAPES
	for entry in found:
		var node := entry["collider"] as Node
		if node == null or _own.has(node) or node.is_queued_for_deletion():
			continue
		for kind in kinds.size():
			if node.is_in_group(kinds[kind]) and Space.arena_of(node) == _arena:
				occupied = true
				if is_cell:
					_reading[(kind * cells.y + block.position.y) * cells.x + block.position.x] = 1.0
	if occupied and not is_cell:
		var axis := block.size.max_axis_index()
		var first := block
		var second := block
		first.size[axis] = block.size[axis] >> 1
		second.size[axis] -= first.size[axis]
		second.position[axis] += first.size[axis]
		_mark_shapes(grid, turn, first)
		_mark_shapes(grid, turn, second)


func _search(grid: Transform3D, turn: Basis, block: Rect2i) -> Array[Dictionary]:
	var span := (Vector2(block.size) - Vector2.ONE * (1.0 - CELL_SHARE)) * cell_size
	var size := Vector3(span.x, height, span.y)
	if not _queries.has(size):
		_queries[size] = _new_query(size)
	var query := _queries[size]
	var middle := Rect2(block).get_center()
	var centre := grid * Vector3(middle.x, 0.5, middle.y)
	query.collision_mask = collision_mask
	if _flat:
		query.transform = Transform2D(atan2(turn.x.z, turn.x.x), Vector2(centre.x, centre.z))
	else:
		query.transform = Transform3D(turn, centre)
	return _space.intersect_shape(query, MAX_SHAPES)


func _new_query(size: Vector3) -> RefCounted:
	var query: RefCounted
	if _flat:
		query = PhysicsShapeQueryParameters2D.new()
		query.shape = RectangleShape2D.new()
		query.shape.size = Vector2(size.x, size.z)
	else:
		query = PhysicsShapeQueryParameters3D.new()
		query.shape = BoxShape3D.new()
		query.shape.size = size
	query.collide_with_areas = true
	return query
