class_name RLActionMask
extends RefCounted
## The choices that an agent may make in its coming decision. All are allowed at first.
##
## Fill it in [method RLAgent._mask_actions].

const _Problem := preload("problem.gd")

## 1 for each allowed choice and 0 for each forbidden one, over all the discrete branches in order.
var allowed := PackedByteArray()

var _spec: RLActionSpec
var _agent: Node


func _init(spec: RLActionSpec, agent: Node) -> void:
	_spec = spec
	_agent = agent
	allowed.resize(spec.choice_count)
	allowed.fill(1)


## The agent will not make this choice.
func forbid(branch: StringName, choice: int) -> void:
	var slot: Vector3i = _spec.discrete_slots.get(branch, Vector3i.ZERO)
	if choice >= 0 and choice < slot.y:
		allowed[slot.z + choice] = 0
	else:
		var text := 'forbids choice %d of "%s", but _declare_actions() declares %s.'
		_Problem.report(_agent, text % [choice, branch, _Problem.list_actions(_spec.branches)])


## Whether the choice is still allowed.
func is_allowed(branch: StringName, choice: int) -> bool:
	var slot: Vector3i = _spec.discrete_slots.get(branch, Vector3i.ZERO)
	return choice >= 0 and choice < slot.y and allowed[slot.z + choice] == 1


## Replaces each forbidden choice in an action with the first allowed one. False if there is none.
func correct(values: PackedFloat32Array) -> bool:
	if blocked_branch():
		return false
	for slot: Vector3i in _spec.discrete_slots.values():
		if allowed[slot.z + int(values[slot.x])] == 0:
			values[slot.x] = allowed.find(1, slot.z) - slot.z
	return true


## The first branch with no choice left, or an empty name.
func blocked_branch() -> StringName:
	for branch in _spec.discrete_slots:
		var slot := _spec.discrete_slots[branch]
		var first := allowed.find(1, slot.z)
		if first < 0 or first >= slot.z + slot.y:
			return branch
	return &""
