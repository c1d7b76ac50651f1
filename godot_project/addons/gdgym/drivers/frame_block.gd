extends RefCounted
## One behaviour's part of a frame, built up a row at a time. See docs/protocol.md.

const Actor := preload("../agent/actor.gd")

## The behaviour's number on the wire.
var index: int
var spec: Dictionary
## The agent that the spec was taken from.
var example: String
var deciding: Array[Actor] = []

var _ids := PackedInt32Array()
var _rewards := PackedFloat32Array()
var _outcomes := PackedFloat32Array()
var _sides := PackedByteArray()
var _masks := PackedByteArray()
var _columns: Array = []
var _labels: Array = []


func _init(wire_index: int, first: Actor, first_name: String) -> void:
	index = wire_index
	spec = first.spec()
	example = first_name
	for reading: Variant in _readings(first):
		_columns.append(reading.slice(0, 0))
	for reading: Variant in first.labels.readings if first.labels else []:
		_labels.append(reading.slice(0, 0))


## Ended episodes must all be added before the first decision.
func add_end(actor: Actor) -> void:
	_add_row(actor)
	_outcomes.append_array([float(actor.terminated), actor.episode_return, actor.episode_steps])


func add_decision(actor: Actor) -> void:
	_add_row(actor)
	_masks.append_array(actor.mask.allowed)
	deciding.append(actor)


## Hands out the actions that begin at index `at`. Returns the index after them.
func act(values: PackedFloat32Array, at: int) -> int:
	var width := deciding[0].actions.idle.size()
	for actor in deciding:
		actor.act(values.slice(at, at + width))
		at += width
	deciding.clear()
	return at


func is_empty() -> bool:
	return _ids.is_empty()


## Appends the block to a frame, and starts a new one. Returns how many rows want a decision.
func move_into(frame: PackedByteArray) -> int:
	var ended := int(_outcomes.size() / 3.0)
	var steps := _ids.size() - ended
	var counts := PackedInt32Array([index, ended, steps])
	for part: Variant in (
		[counts, _ids, _rewards, _sides, _outcomes] + _columns + [_masks] + _labels
	):
		frame.append_array(part if part is PackedByteArray else part.to_byte_array())
		while frame.size() % 4 != 0:
			frame.append(0)
		part.clear()
	return steps


func clear() -> void:
	move_into(PackedByteArray())
	deciding.clear()


func _readings(actor: Actor) -> Array:
	return actor.observer.readings


func _add_row(actor: Actor) -> void:
	_ids.append(actor.id)
	_sides.append(actor.side)
	_rewards.append(actor.reward)
	actor.reward = 0.0
	var readings := actor.observer.readings
	for i in _columns.size():
		_columns[i].append_array(readings[i])
	for i in _labels.size():
		_labels[i].append_array(actor.labels.readings[i])
