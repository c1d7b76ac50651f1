extends RefCounted
## An actor's place in godot-rl's list of agents, which has a row for it on every step.
##
## There, `done` comes with the next episode's first observation. So while an agent is between
## episodes, its row repeats the last observation, earns nothing, and its action is dropped.

const Actor := preload("../../agent/actor.gd")
const Spaces := preload("spaces.gd")

var actor: Actor
var spaces: Spaces
## How many rows it has.
var size: int

var _observations: Array[Dictionary] = []
var _rewards := PackedFloat64Array()
var _deciding := false
# For each row, what to say of an episode that has ended and has yet to be reported.
var _endings: Array[Dictionary] = []


func _init(seated: Actor) -> void:
	actor = seated
	spaces = Spaces.new(actor.spec())
	size = actor.size
	_rewards.resize(size)


func add_decision() -> void:
	_take_rewards()
	_observations = _encode(false)
	_deciding = true


func add_end() -> void:
	_take_rewards()
	_observations = _encode(true)
	_endings.clear()
	for last in _observations:
		# stable-baselines3 reads these keys. godot-rl would not decode an image for it.
		var ending := {"TimeLimit.truncated": not actor.terminated, "terminal_observation": last}
		_endings.append({} if spaces.images() else ending)


## Appends its rows to the lists of a step.
func move_into(step: Dictionary) -> void:
	var done := _deciding and not _endings.is_empty()
	for row in size:
		step.obs.append(_observations[row])
		step.reward.append(_rewards[row])
		step.done.append(done)
		step.info.append(_endings[row] if done else {})
	_rewards.fill(0.0)
	if done:
		_endings.clear()


## Takes the values of all its rows. Returns the steps taken.
func act(values: PackedFloat32Array) -> int:
	if not _deciding:
		return 0
	_deciding = false
	_act(values)
	return size


## Lets a decision go by.
func skip() -> void:
	_deciding = false


## For the coming decision, row after row.
func masks() -> PackedByteArray:
	return actor.mask.allowed


## Whether all of its rows, and no more, are in the coming decision.
func is_whole() -> bool:
	return true


func _act(values: PackedFloat32Array) -> void:
	actor.mask.correct(values)
	actor.act(values)


func _take_rewards() -> void:
	_rewards[0] += actor.reward
	actor.reward = 0.0


func _encode(_last: bool) -> Array[Dictionary]:
	return [spaces.encode(actor.observer.readings)]
