@tool
extends RefCounted
## Makes the readings of a nearest sensor, in 2D or 3D.

const Census := preload("census.gd")
const Moment := preload("moment.gd")
const Motion := preload("motion.gd")

var group := &"":
	set(value):
		group = value
		_census = null
var count := 1
var reach := 0.0
var include_velocity := false
var unit_speed := 1.0

var _sensor: Node
var _flat: bool
var _census: Census
var _own := {}
var _episode_began := 0


func _init(sensor: Node) -> void:
	_sensor = sensor
	_flat = sensor is Node2D


## The sensor may now be in another arena, or on another character.
func enter_tree() -> void:
	_census = null


func begin_episode() -> void:
	_episode_began = Moment.now()


func problem() -> String:
	if group.is_empty():
		return "has no group. Set its Group to the group whose members it should sense."
	if not (reach >= 0.0 and is_finite(reach)):
		return "has a Reach of %s. Make it a finite distance, or 0 for no limit." % reach
	return Motion.problem(unit_speed) if include_velocity else ""


func read(pose: Transform3D, agent: RLAgent) -> PackedFloat32Array:
	if _census == null:
		_census = Census.of(_sensor, group)
		_own = Census.own_nodes(_sensor)
	if include_velocity and not _census.tracks_motion:
		_census.tracks_motion = true
	_census.update(agent)
	var axes := 2 if _flat else 3
	var stride := 1 + (2 * axes if include_velocity else axes)
	var reading := PackedFloat32Array()
	var size := count * stride
	reading.resize(size)
	var nodes := _census.nodes
	var places := _census.places
	var unit := reach if reach > 0.0 else 1.0
	var origin := pose.origin
	var basis := pose.basis
	var at := 0
	for found in _census.nearest(origin, count + _own.size(), reach if reach > 0.0 else INF):
		var id := int(found.y)
		if not is_instance_valid(nodes[id]) or _own.has(nodes[id]):
			continue
		var offset := (places[id] - origin) * basis / unit
		reading[at] = 1.0
		# In 2D, z then takes the place of y.
		reading[at + 1] = offset.x
		reading[at + 2] = offset.y
		reading[at + axes] = offset.z
		if include_velocity:
			var velocity := _census.motions[id].velocity(unit_speed, _episode_began) * basis
			reading[at + axes + 1] = velocity.x
			reading[at + axes + 2] = velocity.y
			reading[at + 2 * axes] = velocity.z
		at += stride
		if at == size:
			break
	return reading
