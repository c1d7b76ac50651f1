@tool
extends RefCounted
## Finds one node's velocity: from its own property if it has one, else from how far it has moved.

const Moment := preload("moment.gd")
const Space := preload("space.gd")

const SHARED := &"_gdgym_motion"
## A measured speed of more than this many unit speeds is taken for a teleport.
const TELEPORT_SPEED := 10.0

## Whether the node has no velocity of its own.
var measured := true

var _node: Node
var _flat: bool
var _property: StringName
# Until this agent's episode starts, the node may be teleported.
var _agent: RLAgent
var _velocity := Vector3.ZERO
var _place := Vector3.ZERO
var _tick := -1
var _moment := 0
# The moment at which the latest measurement began.
var _began := 0


func _init(node: Node) -> void:
	_node = node
	_flat = node is Node2D
	for property: StringName in [&"linear_velocity", &"velocity"]:
		if measured and typeof(node.get(property)) == (TYPE_VECTOR2 if _flat else TYPE_VECTOR3):
			_property = property
			measured = false


## The motion of a node that many sensors may watch. It lasts as long as the node.
static func shared(node: Node) -> RefCounted:
	if node.has_meta(SHARED):
		var known: RefCounted = node.get_meta(SHARED)
		if is_same(known._node, node):  # Node.duplicate() copies metadata.
			return known
	var motion := new(node)
	for child in node.get_children():
		if child is RLAgent:
			motion._agent = child
	node.set_meta(SHARED, motion)
	return motion


## Tells those who watch an agent's character that it may just have been teleported.
static func restart_around(agent: Node) -> void:
	if agent.get_parent().has_meta(SHARED):
		shared(agent.get_parent()).restart()


## The motion of the rigid or character body that carries a sensor, or else of the node it is on.
static func of_carrier(sensor: Node, suffix: String) -> RefCounted:
	var body := sensor
	while (
		body
		and not (body.is_class("RigidBody" + suffix) or body.is_class("CharacterBody" + suffix))
	):
		body = body.get_parent()
	if body == null:
		body = Space.nearest(sensor.get_parent(), "Node" + suffix)
	return new(body if body else sensor)


static func problem(unit_speed: float) -> String:
	return "" if unit_speed > 0.0 else "has a Unit Speed of %s. Make it more than 0." % unit_speed


## Measures afresh from where the node is now.
func restart() -> void:
	_tick = -1
	if measured:
		measure()


## Takes the mean velocity since the last tick on which this was called.
func measure() -> void:
	var tick := Engine.get_physics_frames()
	if tick == _tick:
		return
	var place: Vector3 = Space.lift(_node.global_position) if _flat else _node.global_position
	if _tick < 0 or (is_instance_valid(_agent) and not _agent.is_running()):
		_velocity = Vector3.ZERO
	else:
		var seconds := (tick - _tick) * _node.get_physics_process_delta_time()
		_velocity = (place - _place) / seconds if seconds > 0.0 else Vector3.ZERO
	_place = place
	_tick = tick
	_began = _moment
	_moment = Moment.now()


## The velocity over `unit_speed`. A measurement that began before the moment `since` counts as 0.
func velocity(unit_speed: float, since := 0) -> Vector3:
	if unit_speed <= 0.0:
		return Vector3.ZERO
	if not measured:
		var own: Variant = _node.get(_property)
		return (Vector3(own.x, 0.0, own.y) if _flat else own) / unit_speed
	measure()
	if _began < since or _velocity.length() > TELEPORT_SPEED * unit_speed:
		return Vector3.ZERO
	return _velocity / unit_speed
