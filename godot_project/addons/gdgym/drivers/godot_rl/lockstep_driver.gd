extends "../trainer_driver.gd"
## Has a godot-rl server decide, in its own dialect. See docs/godot-rl.md.

const JsonLink := preload("json_link.gd")
const Launch := preload("../launch.gd")
const Roll := preload("roll.gd")
const Scheduler := preload("../../agent/scheduler.gd")
const Supervisor := preload("../supervisor.gd")

var _json: JsonLink
var _scheduler: Scheduler
var _roll := Roll.new()
# The type of the answer that the server is waiting for.
var _owed := "env_info"
var _next_seed: int = Launch.setting("seed", 0)


func _init(link: JsonLink, scheduler: Scheduler, tree: SceneTree) -> void:
	super(link)
	_json = link
	_scheduler = scheduler
	tree.root.tree_exiting.connect(_on_quitting)


func admit(actor: Actor) -> void:
	if actor.driver == self:
		_roll.check_timing(actor)


func release(actor: Actor) -> void:
	_roll.remove(actor)


func gather(actors: Array) -> void:
	for actor: Actor in actors:
		if actor.usable and actor.is_present():
			_roll.add_decision(actor, _scheduler.tick)
	_roll.review(_trained)


func exchange() -> int:
	if _roll.seats.is_empty():
		return 0
	_answer()
	while _json.is_open:
		var message := _json.read()
		match message.get("type"):
			"action":
				_owed = "step"
				return _take_actions(message.get("action"))
			"call":
				if not _call(str(message.get("method"))):
					break
			"reset":
				_reset()
				break
			"close":
				_json.is_open = false
			_:
				if _json.is_open:
					var text := "godot-rl sent a message that cannot be read. Are its actions NaN?"
					Problem.raise(text)
				break
	return 0


func end(actor: Actor) -> void:
	_roll.add_end(actor)


func _trained() -> Array:
	return _scheduler.actors.values().filter(
		func(actor: Actor) -> bool: return actor.driver == self and actor.is_present()
	)


func _answer() -> void:
	var step := {"type": _owed, "obs": [], "reward": [], "done": [], "info": []}
	for seat in _roll.seats:
		seat.move_into(step)
	match _owed:
		"env_info":
			_json.write(_roll.description)
		"reset":
			_json.write({"type": _owed, "obs": step.obs})
		_:
			_json.write(step)


func _take_actions(actions: Variant) -> int:
	if not actions is Array or actions.size() != _roll.description.n_agents:
		Problem.raise("godot-rl must send %d actions." % _roll.description.n_agents)
		return 0
	var at := 0
	var steps := 0
	for seat in _roll.seats:
		var values := PackedFloat32Array()
		for row in range(at, at + seat.size):
			if not seat.spaces.decode(actions[row], values):
				var declared := Problem.list_actions(seat.actor.actions.branches)
				var text := "godot-rl sent %s to agent %d, which does %s."
				Problem.raise(text % [JSON.stringify(actions[row]), row, declared])
				return steps
		at += seat.size
		steps += seat.act(values)
	return steps


# The server may call only what the developer wrote, and none of the engine's methods.
func _call(method: String) -> bool:
	var returns := []
	for seat in _roll.seats:
		var agent := seat.actor.agent
		if not (seat.actor.is_present() and _takes_no_arguments(agent, method)):
			var text := "godot-rl called %s(), but the script of agent %d has no such method, or it"
			Problem.raise(text % [method, returns.size()] + " needs arguments.")
			return false
		var value: Variant = agent.call(method)
		for row in seat.size:
			returns.append(value)
	_json.write({"type": "call", "returns": returns})
	return true


# Some wrappers reset after every episode, so each reset has a seed of its own.
func _reset() -> void:
	_owed = "reset"
	_roll.clear()
	reset_requested.emit({"seed": _next_seed})
	_next_seed = rand_from_seed(_next_seed)[0]


# Actors hold their driver, so holding on to them would leak both.
func _on_quitting() -> void:
	_json.send_error("The game has quit.")
	_roll.clear()
	_scheduler = null


static func _takes_no_arguments(agent: RLAgent, method: String) -> bool:
	for own: Dictionary in Supervisor.own_methods(agent):
		if own.name == method:
			return own.args.size() == own.default_args.size()
	return false
