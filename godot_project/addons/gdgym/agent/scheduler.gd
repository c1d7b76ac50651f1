extends RefCounted
## Decides when each agent restarts, observes and acts.
##
## It runs at the start of a physics tick: after the physics signals, and before any
## _physics_process(). Work is kept in calendars, so a tick costs nothing for agents not due.

## An actor is ready, and needs a driver.
signal admitted(actor: Actor)
## An episode is over, and its return is final.
signal episode_closed(actor: Actor)

const Actor := preload("actor.gd")
const Driver := preload("../drivers/driver.gd")
const Moment := preload("../sensors/moment.gd")

var tick := -1
var actors: Dictionary[int, Actor] = {}
var steps := 0
var episodes := 0
var return_sum := 0.0

var _arriving: Array[Actor] = []
var _stopped := PackedInt32Array()
var _free_ids := PackedInt32Array()
var _restarts: Dictionary[int, Array] = {}
var _decisions: Dictionary[int, Array] = {}
var _staggered := 0


func add(actor: Actor) -> void:
	_arriving.append(actor)


## Sets when an actor decides. It takes effect after the decision that is already due.
func set_period(actor: Actor, period: int, staggered: bool) -> void:
	var switches := (actor.period == 0) != (period <= 0)
	actor.period = maxi(period, 0)
	actor.phase = _staggered % period if staggered and period > 0 else 0
	_staggered += int(staggered)
	if switches and not actor.ended and actor.due_tick != tick:
		_book(actor, maxi(tick + 1, actor.ready_tick))


func request(actor: Actor) -> void:
	actor.requested = true
	# One that has yet to be admitted or restarted is booked then.
	if actor.observer and not actor.ended and not actor.retired:
		if (actor.running or actor.period == 0) and actor.due_tick != tick:
			_book_at(actor, maxi(tick + 1, actor.ready_tick))


## Forgets all that has happened. Agents that are still in the tree start afresh.
func reset() -> void:
	for actor: Actor in actors.values():
		actor.retired = true
		if actor.is_present():
			actor.agent._join_session()
	tick = -1
	steps = 0
	episodes = 0
	return_sum = 0.0
	_staggered = 0
	for collection: Variant in [actors, _stopped, _free_ids, _restarts, _decisions]:
		collection.clear()


## Starts a tick. Returns the actors that have observed and now want a decision, by driver.
func observe() -> Dictionary[Driver, Array]:
	tick += 1
	if _arriving:
		_admit()
	var batches: Dictionary[Driver, Array] = {}
	if _stopped:
		_close_episodes()
	if _decisions.has(tick):
		for actor: Actor in _decisions[tick]:
			if actor.running and actor.due_tick == tick and actor.is_active():
				actor.close_step(tick)
		_close_episodes()
	if _restarts.has(tick):
		for actor: Actor in _restarts[tick]:
			if actor.is_present() and not actor.retired:
				actor.agent.episode_beginning.emit()
				actor.agent._begin_episode()
		_restarts.erase(tick)
	if _decisions.has(tick):
		Moment.number += 1
		var driver: Driver = null
		var batch := []
		for actor: Actor in _decisions[tick]:
			if actor.due_tick == tick:
				# Another's restart or observation may just have ended its episode.
				if not actor.ended and actor.is_active():
					actor.observe(tick)
					if actor.driver != driver:
						driver = actor.driver
						batch = batches.get_or_add(driver, [])
					batch.append(actor)
				_book(actor, tick + 1)
		_decisions.erase(tick)
	return batches


func _admit() -> void:
	var arrived := _arriving
	_arriving = []
	for actor in arrived:
		if not actor.is_present() or not actor.prepare():
			actor.retired = true
			continue
		actor.id = actors.size()
		if _free_ids:
			actor.id = _free_ids[-1]
			_free_ids.resize(_free_ids.size() - 1)
		actors[actor.id] = actor
		actor.stopped.connect(_on_stopped.bind(actor.id))
		actor.withdrawn.connect(_on_withdrawn.bind(actor.id))
		admitted.emit(actor)
		_restarts.get_or_add(tick, []).append(actor)
		actor.ready_tick = tick + actor.agent.settle_ticks
		_book(actor, actor.ready_tick)


func _on_stopped(id: int) -> void:
	_stopped.append(id)


# While it settles, an end is the old episode's late signal, and leaves a new request alone.
func _on_withdrawn(id: int) -> void:
	var actor: Actor = actors.get(id)
	if actor and actor.period == 0 and tick >= actor.ready_tick:
		actor.requested = false
		actor.due_tick = -1


func _close_episodes() -> void:
	for id in _stopped:  # May grow meanwhile: one agent's end can bring about another's.
		var actor: Actor = actors.get(id)
		if actor == null:
			continue
		var present := actor.is_present()
		if not present:
			actor.end(false)
		if actor.ended:
			actor.ended = false
			episodes += actor.size
			return_sum += actor.episode_return
			actor.driver.end(actor)
			episode_closed.emit(actor)
			if present:
				_plan_restart(actor)
		if not present:
			actor.retired = true
			actor.due_tick = -1
			actors.erase(id)
			_free_ids.append(id)
	_stopped.clear()


# As late as possible, so that the world does not drift from its start with nobody in control.
func _plan_restart(actor: Actor) -> void:
	var settle := actor.agent.settle_ticks
	_book(actor, tick + settle)
	actor.ready_tick = actor.due_tick if actor.period > 0 else tick + settle
	_restarts.get_or_add(actor.ready_tick - settle, []).append(actor)
	actor.rest()


# An agent that decides on request is booked only if it has asked.
func _book(actor: Actor, earliest: int) -> void:
	if actor.period > 0:
		_book_at(actor, earliest + posmod(actor.phase - earliest, actor.period))
	elif actor.requested:
		_book_at(actor, earliest)
	else:
		actor.due_tick = -1


func _book_at(actor: Actor, due: int) -> void:
	if due != actor.due_tick:
		actor.due_tick = due
		if _decisions.has(due):
			_decisions[due].append(actor)
		else:
			_decisions[due] = [actor]
