extends RefCounted
## godot-rl's fixed list of agents, who all decide together. Refuses a scene that breaks with it.

const Actor := preload("../../agent/actor.gd")
const GroupSeat := preload("group_seat.gd")
const Launch := preload("../launch.gd")
const Problem := preload("../../agent/problem.gd")
const Seat := preload("seat.gd")

const FIXED := "its list of agents is fixed"
const TOGETHER := "all its agents decide together"

## In the order of the list. Empty until every agent has observed.
var seats: Array[Seat] = []
## The answer to `env_info`, from the first time that the list was complete.
var description := {}

var _seat_of: Dictionary[Actor, Seat] = {}
var _period := 0
var _refused := false
var _replaces_forbidden: bool = Launch.setting("replace_forbidden", false)


## Call for each new actor that is to be trained.
func check_timing(actor: Actor) -> void:
	_period = _period if _period else actor.period
	if actor.period == 0:
		refuse(actor, "decides on request, as in a turn-based game", TOGETHER)
	elif actor.period != _period:
		var fault := "decides every %d ticks and another every %d" % [actor.period, _period]
		refuse(actor, fault, TOGETHER, "Give it an action_repeat")
	elif actor.phase != 0:
		refuse(actor, "is staggered", TOGETHER, "Change the agent's Stagger")


func add_decision(actor: Actor, tick: int) -> void:
	var seat: Seat = _seat_of.get(actor)
	if seat == null:
		if seats:
			refuse(actor, "joined after the first decision", FIXED, "Add every agent at the start")
			return
		seat = (GroupSeat if actor.agent is RLGroup else Seat).new(actor)
		_seat_of[actor] = seat
	if actor.period != _period or _period == 0 or actor.phase != 0:
		check_timing(actor)
	elif tick % _period != 0:
		refuse(actor, "called request_decision()", TOGETHER)
	elif not seat.is_whole():
		refuse(actor, "changed its size, or chose only some members", FIXED)
	elif seat.masks().has(0) and not _replaces_forbidden:
		refuse(actor, "forbids a choice", "it has no masks", "Give it replace_forbidden=True")
	else:
		seat.add_decision()


func add_end(actor: Actor) -> void:
	if not actor.is_present():
		remove(actor)
	elif _seat_of.has(actor) and actor.usable and not _refused:
		_seat_of[actor].add_end()


func remove(actor: Actor) -> void:
	if seats and _seat_of.has(actor):
		refuse(actor, "was freed, or left training", FIXED, "End its episode instead")
	_seat_of.erase(actor)


## Call once all who are due have been added. `trained` gives every actor that is to be trained.
func review(trained: Callable) -> void:
	if seats.is_empty():
		_complete(trained.call())
	for seat in seats:
		if seat.actor.retired:
			remove(seat.actor)


## Forgets the agents, though not their description.
func clear() -> void:
	seats.clear()
	_seat_of.clear()


## Only the first is reported, as copies of an arena share their faults.
func refuse(actor: Actor, fault: String, reason: String, remedy := "") -> void:
	var who := Problem.name_of(actor.agent) if actor.is_present() else "An agent"
	var advice := remedy + ", or train" if remedy else "Train"
	if not _refused:
		_refused = true
		var text := "%s %s. godot-rl cannot train that: %s. %s with `gdgym train`."
		Problem.raise(text % [who, fault, reason, advice])


# Agents that settle for longer first observe a decision later. The rest wait for them.
func _complete(actors: Array) -> void:
	var waiting := actors.filter(func(actor: Actor) -> bool: return not _seat_of.has(actor))
	for actor: Actor in waiting:
		if not actor.is_active():
			refuse(actor, "cannot process at the start", "it needs an observation of every agent")
	if waiting:
		for seat: Seat in _seat_of.values():
			seat.skip()
		return
	for actor: Actor in actors:
		seats.append(_seat_of[actor])
	var described := _describe()
	if description.is_empty():
		description = described
	elif described != description and seats:
		refuse(seats[0].actor, "is among different agents after a reset", FIXED)


func _describe() -> Dictionary:
	var specs := {}
	var observations := []
	var actions := []
	var names := []
	for seat in seats:
		var actor := seat.actor
		var words := Problem.describe(actor.spec())
		if specs.get_or_add(actor.behavior, words) != words:
			var fault := "%s, but another of its behavior %s" % [words, specs[actor.behavior]]
			refuse(actor, fault, "they would share a policy", "Rename a behavior")
		elif seat.spaces.images() != seats[0].spaces.images():
			refuse(actor, "has other images than the first agent", "it decodes them all alike")
		for row in seat.size:
			observations.append(seat.spaces.observation_space)
			actions.append(seat.spaces.action_space)
			names.append(actor.behavior)
	return {
		"type": "env_info",
		"n_agents": names.size(),
		"observation_space": observations,
		"action_space": actions,
		"agent_policy_names": names,
	}
