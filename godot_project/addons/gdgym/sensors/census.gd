@tool
extends RefCounted
## Where the members of one group in one arena are. It is taken once a moment, for all who ask.

const Moment := preload("moment.gd")
const Motion := preload("motion.gd")
const PointTree := preload("point_tree.gd")
const Roster := preload("roster.gd")
const Space := preload("space.gd")

## Above this many members, searches go through a tree.
const CROWD := 48
const STORE := &"_gdgym_censuses"

static var _rosters: Dictionary[StringName, Roster] = {}

## Each member, or the nearest node above it that has a position. It may since have been freed.
var nodes: Array = []
var places := PackedVector3Array()
## One for each node, once [member tracks_motion] is set.
var motions: Array[Motion] = []
var tracks_motion := false:
	set(value):
		tracks_motion = value
		_moment = -1

var _roster: Roster
var _arena: Node
var _tree: SceneTree
var _flat: bool
var _moment := -1
var _tick := -1
var _points: PointTree


## The census that a sensor shares with the others in its arena.
static func of(sensor: Node, group: StringName) -> RefCounted:
	var arena := Space.arena_of(sensor)
	var keeper: Object = arena
	if keeper == null:
		keeper = sensor.get_tree()
	if not keeper.has_meta(STORE):
		keeper.set_meta(STORE, {})
	var store: Dictionary = keeper.get_meta(STORE)
	var key: Array = [group, sensor is Node2D]
	if not store.has(key):
		var census := new()
		if not _rosters.has(group):
			_rosters[group] = Roster.new(group)
		census._roster = _rosters[group]
		census._arena = arena
		census._tree = sensor.get_tree()
		census._flat = sensor is Node2D
		store[key] = census
	return store[key]


## The nodes that count as a sensor's own character: all those above it.
static func own_nodes(sensor: Node) -> Dictionary:
	var own := {}
	while sensor:
		own[sensor] = true
		sensor = sensor.get_parent()
	return own


## Brings the census up to date for a sensor of this agent, which may be null.
func update(agent: RLAgent) -> void:
	var moment := Moment.now()
	if moment == _moment:
		return
	var tick := Engine.get_physics_frames()
	# Each episode's end is a moment of its own, and a whole crowd may end on one tick.
	if tick == _tick and _moment >= 0 and nodes.size() > CROWD and agent and not agent.is_running():
		return
	_moment = moment
	_tick = tick
	_points = null
	var before := nodes
	_locate(_roster.members(_tree, _arena, moment))
	if tracks_motion:
		if motions.size() != nodes.size() or nodes != before:
			motions.assign(nodes.map(Motion.shared))
		for motion in motions:
			if motion.measured:
				motion.measure()


## Members within `reach`, nearest first, each as (distance squared, index). It has the nearest
## `count` of them, and may have more.
func nearest(at: Vector3, count: int, reach: float) -> PackedVector2Array:
	if places.size() > CROWD:
		return _indexed().nearest(at, count, reach)
	var found := PackedVector2Array()
	var limit := reach * reach
	for id in places.size():
		var squared := at.distance_squared_to(places[id])
		if squared <= limit:
			found.append(Vector2(squared, id))
	found.sort()
	return found


## The indices of all the members within `reach`, and perhaps of others.
func around(at: Vector3, reach: float) -> PackedInt32Array:
	if places.size() > CROWD:
		return _indexed().around(at, reach)
	return range(places.size())


func _indexed() -> PointTree:
	if _points == null:
		_points = PointTree.new(places)
	return _points


func _locate(members: Array) -> void:
	nodes = []
	places = PackedVector3Array()
	var type := "Node2D" if _flat else "Node3D"
	for member: Variant in members:
		if not is_instance_valid(member):
			continue
		var node: Node = member
		if not node.is_class(type):
			node = Space.nearest(node, type)
		if node == null or node.is_queued_for_deletion() or not node.is_inside_tree():
			continue
		nodes.append(node)
		if _flat:
			var place := (node as Node2D).global_position
			places.append(Vector3(place.x, 0.0, place.y))
		else:
			places.append((node as Node3D).global_position)
