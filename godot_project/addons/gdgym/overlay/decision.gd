extends RefCounted
## A copy of what one agent, or one member of a group, saw and chose in one decision.

const Actor := preload("../agent/actor.gd")
const GroupActor := preload("../agent/group_actor.gd")
const ModelDriver := preload("../drivers/model_driver.gd")

## Each observation's name, shape and type, and its numbers.
var entries: Array[Dictionary]
var readings: Array = []
var allowed: PackedByteArray
## The action's values. Empty until the agent has acted.
var taken := PackedFloat32Array()
## The model's driver, or null if the trainer or a heuristic decided.
var driver: ModelDriver
var by_trainer := false
## False if it was copied too late to know what the model remembered.
var knows_memory := true

var _actions: RLActionSpec
var _row := 0
var _steps_before := 0
var _memory: PackedFloat32Array
var _policy: Array[PackedFloat32Array] = []


## Null if the member has no part in the actor's latest observation.
static func of(actor: Actor, member: int) -> RefCounted:
	var row: int = actor.members.find(member) if actor is GroupActor else 0
	return new(actor, member, row) if actor.usable and row >= 0 else null


func _init(actor: Actor, member: int, row: int) -> void:
	_actions = actor.actions
	_row = row
	_steps_before = actor.episode_steps
	entries = actor.observer.describe()
	if actor is GroupActor:
		var columns: RLColumns = actor.observer.columns
		for i in columns.readings.size():
			readings.append(_own_row(columns.readings[i], columns.sizes[i]))
		allowed = _own_row(actor.masks, _actions.choice_count)
		_memory = actor.memory_of(member).duplicate()
	else:
		for reading: Variant in actor.observer.readings:
			readings.append(reading.duplicate())
		allowed = actor.mask.allowed.duplicate()
		if actor.checked_by != 0:  # Otherwise it is another model's.
			_memory = actor.memory.duplicate()


func has_been_made(actor: Actor) -> bool:
	return actor.episode_steps > _steps_before


## Copies the action, once the actor has acted.
func complete(actor: Actor) -> void:
	var values: PackedFloat32Array = actor.chosen if actor is GroupActor else actor.action.values
	taken = _own_row(values, _actions.idle.size())
	by_trainer = actor.driver.trains
	if actor.fits and actor.checked_by == actor.decider().get_instance_id():
		driver = actor.decider()


## For each branch, its means or its choices' probabilities. Empty unless a model decided.
## The model is run again for this, so that no game keeps anything for an overlay's sake.
func policy() -> Array[PackedFloat32Array]:
	if _policy or driver == null or not (knows_memory or _memory.is_empty()):
		return _policy
	var outputs := driver.distribution(_actions, readings, _memory)
	var at := 0
	for branch in _actions.branches:
		var own := outputs.slice(at, at + branch.size)
		at += branch.size
		if own.size() != branch.size:
			_policy.clear()
			break
		if branch.kind == "discrete":
			own = _softmax(own, _actions.discrete_slots[branch.name].z)
		_policy.append(own)
	return _policy


func _softmax(logits: PackedFloat32Array, first: int) -> PackedFloat32Array:
	for choice in logits.size():
		if allowed[first + choice] == 0:
			logits[choice] = -INF
	var largest: float = Array(logits).max()
	var weights := Array(logits).map(func(logit: float) -> float: return exp(logit - largest))
	var total := RLColumns.sum(weights)
	return weights.map(func(weight: float) -> float: return weight / total)


func _own_row(values: Variant, width: int) -> Variant:
	return values.slice(_row * width, (_row + 1) * width)
