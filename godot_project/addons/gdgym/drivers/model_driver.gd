extends "driver.gd"
## Decides with one model, for all the agents that share it. Subclasses know a file's layout.
##
## An agent that the model cannot drive gets one error, and follows its heuristic.

const Problem := preload("../agent/problem.gd")

var model: RLModel
## The behaviour that the model was trained for, if it says.
var behavior := ""
## The decision period that it was trained with, or -1 if it does not say.
var period := -1
## Used by agents that have no seed of their own.
var random := RandomNumberGenerator.new()

var _samples := false
var _reported: Dictionary[String, bool] = {}


func _init(network: RLModel) -> void:
	model = network


func decide(actors: Array) -> int:
	var id := get_instance_id()
	for actor: Actor in actors:
		if actor.checked_by != id and actor.usable and actor.is_present():
			actor.checked_by = id
			actor.fits = _admit(actor)
		if not (actor.usable and actor.fits and actor.is_present()):
			follow_heuristic(actor)
			continue
		var samples := _samples
		if actor.agent.action_choice != RLAgent.ActionChoice.AS_MODEL:
			samples = actor.agent.action_choice == RLAgent.ActionChoice.SAMPLE
		var values := _run(actor, (actor.random if actor.random else random) if samples else null)
		if _is_legal(values, actor):
			actor.act(values)
		else:
			actor.fits = false
			var text := 'got an impossible action from "%s". The file is damaged: copy it again.'
			_report(actor, text % model.label)
			follow_heuristic(actor)
	return actors.size()


## Runs the model again, for the overlay, and changes nothing. By branch, it gives the means or the
## logits before masking. An empty memory is that of an episode's start.
func distribution(
	_actions: RLActionSpec, _readings: Array, _memory: PackedFloat32Array
) -> PackedFloat32Array:
	return []


## Says how the agent differs from what the model expects, or returns an empty string.
func _mismatch(_actor: Actor) -> String:
	return ""


## Returns the action's values. With no generator, it is the best action.
func _run(actor: Actor, _generator: RandomNumberGenerator) -> PackedFloat32Array:
	return actor.actions.idle


func _admit(actor: Actor) -> bool:
	actor.memory = PackedFloat32Array()
	var mismatch := _mismatch(actor)
	if mismatch:
		var text := '%s, but its model "%s" %s. Train it again, or undo the change to the agent.'
		_report(actor, text % [Problem.describe(actor.spec()), model.label, mismatch])
	return mismatch.is_empty()


# A crowd shares its mistakes, so one error speaks for all the agents that have the same one.
func _report(actor: Actor, text: String) -> void:
	if not _reported.has(text):
		_reported[text] = true
		Problem.raise("%s %s" % [Problem.name_of(actor.agent), text])


# Damaged weights load like any others, and must not send a game a NaN or a choice it lacks.
static func _is_legal(values: PackedFloat32Array, actor: Actor) -> bool:
	if values.size() != actor.actions.idle.size():
		return false
	for value in values:
		if not is_finite(value):
			return false
	if actor.actions.choice_count > 0:
		for slot: Vector3i in actor.actions.discrete_slots.values():
			var choice := int(values[slot.x])
			if choice < 0 or choice >= slot.y or actor.mask.allowed[slot.z + choice] == 0:
				return false
	return true


## The largest of logits plus this noise is a sample of their softmax.
static func _gumbel(generator: RandomNumberGenerator) -> float:
	return -log(-log(clampf(generator.randf(), 1e-9, 1.0 - 1e-7)))


static func _floats(reading: Variant) -> PackedFloat32Array:
	return reading if reading is PackedFloat32Array else PackedFloat32Array(Array(reading))
