extends RefCounted
## Records the decisions and rewards of one agent, or one member of a group. It only reads.

const Actor := preload("../agent/actor.gd")
const Decision := preload("decision.gd")
const GroupActor := preload("../agent/group_actor.gd")
const Session := preload("../drivers/session.gd")

const KEPT_REWARDS := 64
const KEPT_RETURNS := 5

var actor: Actor
var member: int
## The latest that has been made, or null.
var decision: Decision
## What each of the latest decisions earned, oldest first. The last may still grow.
var rewards: Array[float] = []
## Of the latest episodes, oldest first.
var returns: Array[float] = []

var _pending: Decision
var _counted := 0.0


func _init(watched: Actor, watched_member: int) -> void:
	actor = watched
	member = watched_member
	_counted = episode_return() if actor.running or actor.ended else 0.0
	var session := Session.current()
	session.observed.connect(_on_observed)
	session.scheduler.episode_closed.connect(_on_episode_closed)
	# The session connected first, so this comes after the agents have acted.
	actor.agent.get_tree().physics_frame.connect(_catch_up)
	if actor.running and actor.episode_steps > 0:  # The next may be long in coming.
		_recall_decision()


func episode_return() -> float:
	if actor is GroupActor:
		return actor.returns[member] if member >= 0 and member < actor.returns.size() else 0.0
	return actor.episode_return


func _recall_decision() -> void:
	decision = Decision.of(actor, member)
	if decision == null:
		return
	decision.knows_memory = false
	decision.complete(actor)
	if decision.taken.is_empty():  # A group has yet to reach this member.
		decision = null
	else:  # Of a later decision's reward, the part that has been paid cannot be told apart.
		rewards.append(_counted if actor.episode_steps == 1 else 0.0)


func _on_observed(batches: Dictionary) -> void:
	if not batches.get(actor.driver, []).has(actor):
		return
	_catch_up()
	_pending = Decision.of(actor, member)
	if _pending:
		rewards.append(0.0)
		rewards = rewards.slice(-KEPT_REWARDS)


func _on_episode_closed(closed: Actor) -> void:
	if closed == actor:
		_take_action()
		_take_reward()
		_pending = null
		_counted = 0.0
		returns.append(episode_return())
		returns = returns.slice(-KEPT_RETURNS)


func _catch_up() -> void:
	_take_action()
	if actor.running or actor.ended:
		_take_reward()


func _take_action() -> void:
	if _pending and _pending.has_been_made(actor):
		decision = _pending
		decision.complete(actor)
		_pending = null


func _take_reward() -> void:
	if rewards:
		rewards[-1] += episode_return() - _counted
	_counted = episode_return()
