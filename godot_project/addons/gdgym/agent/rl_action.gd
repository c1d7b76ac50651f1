class_name RLAction
extends RefCounted
## One decision of one agent.
##
## Read it in [method RLAgent._act], and fill it in [method RLAgent._heuristic].

## Every branch's values, in the order declared. A discrete branch holds its choice.
var values := PackedFloat32Array()

var _spec: RLActionSpec
var _agent: Node


func _init(spec: RLActionSpec, agent: Node) -> void:
	_spec = spec
	_agent = agent
	values = spec.idle.duplicate()


## A continuous branch of size 1.
func value(branch: StringName) -> float:
	var at := _find(branch, 1)
	return values[at] if at >= 0 else 0.0


## A continuous branch of size 2.
func vector2(branch: StringName) -> Vector2:
	var at := _find(branch, 2)
	return Vector2(values[at], values[at + 1]) if at >= 0 else Vector2.ZERO


## A continuous branch of size 3.
func vector3(branch: StringName) -> Vector3:
	var at := _find(branch, 3)
	return Vector3(values[at], values[at + 1], values[at + 2]) if at >= 0 else Vector3.ZERO


## A continuous branch of any size.
func array(branch: StringName) -> PackedFloat32Array:
	var size: int = _spec.continuous_slots.get(branch, Vector2i.ONE).y
	var at := _find(branch, size)
	return values.slice(at, at + size) if at >= 0 else PackedFloat32Array()


## The choice made in a discrete branch.
func choice(branch: StringName) -> int:
	if _spec.discrete_slots.has(branch):
		return int(values[_spec.discrete_slots[branch].x])
	_refuse('a discrete action "%s"' % branch)
	return 0


## Sets a continuous branch of size 1.
func set_value(branch: StringName, to: float) -> void:
	set_array(branch, [to])


## Sets a continuous branch of size 2.
func set_vector2(branch: StringName, to: Vector2) -> void:
	set_array(branch, [to.x, to.y])


## Sets a continuous branch of size 3.
func set_vector3(branch: StringName, to: Vector3) -> void:
	set_array(branch, [to.x, to.y, to.z])


## Sets a continuous branch of any size. Values are clamped to between -1 and 1.
func set_array(branch: StringName, to: PackedFloat32Array) -> void:
	var at := _find(branch, to.size())
	if at >= 0:
		for i in to.size():
			values[at + i] = clampf(to[i], -1.0, 1.0)


## Sets a discrete branch.
func set_choice(branch: StringName, to: int) -> void:
	var slot: Vector3i = _spec.discrete_slots.get(branch, Vector3i.ZERO)
	if to >= 0 and to < slot.y:
		values[slot.x] = to
	else:
		_refuse('a discrete action "%s" with a choice %d' % [branch, to])


func _find(branch: StringName, size: int) -> int:
	var slot: Vector2i = _spec.continuous_slots.get(branch, -Vector2i.ONE)
	if slot.y == size:
		return slot.x
	_refuse('a continuous action "%s" of size %d' % [branch, size])
	return -1


func _refuse(wanted: String) -> void:
	const Problem := preload("problem.gd")
	var declared := Problem.list_actions(_spec.branches)
	Problem.report(_agent, "uses %s, but _declare_actions() declares %s." % [wanted, declared])
