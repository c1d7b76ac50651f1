extends RefCounted
## Watches over a game that a server started: reports its errors and its score, and ends it.

const Driver := preload("driver.gd")
const ErrorWatch := preload("error_watch.gd")
const Launch := preload("launch.gd")
const Link := preload("link.gd")
const Problem := preload("../agent/problem.gd")
const Scheduler := preload("../agent/scheduler.gd")
const Unthrottle := preload("unthrottle.gd")

## Lines of output that start with this are for the server to read.
const MARKER := "@gdgym "
const NO_AGENT_MSEC := 3000
## Less than the server waits, since this is the clearer error.
const NO_DECISION_MSEC := 15000
const UNUSED_MODEL_TICKS := 3600
const HEARTBEAT_MSEC := 1000
const LONGEST_TICK_MSEC := 1000

var link: Link
var finished := false
## Behaviours that were given a model, and that no agent has had so far.
var expected := []

var _tree: SceneTree
var _scheduler: Scheduler
var _errors := ErrorWatch.new()
var _step_limit: int = Launch.setting("steps", 0)
var _tick_limit: float = Launch.setting("seconds", INF) * Engine.physics_ticks_per_second
var _methods := {}
var _params_checked := false
var _idle_msec := 0
var _last_idle := -1
var _unthrottle: Unthrottle
var _next_heartbeat := 0


func _init(tree: SceneTree, scheduler: Scheduler) -> void:
	_tree = tree
	_scheduler = scheduler
	OS.add_logger(_errors)
	if Launch.settings.has("refused"):
		Problem.raise(
			(
				"A release export takes no trainer, model or parameter from outside. Export with "
				+ "debug, or set %s in the project settings." % Launch.OPT_IN
			)
		)
	if Launch.settings.has("problem"):
		Problem.raise(Launch.settings.problem)
	if Launch.settings.has("port"):
		var dialect: GDScript = Link
		if Launch.setting("godot_rl", false):
			dialect = load(Launch.GODOT_RL + "json_link.gd")
		link = dialect.new()
		link.open(
			Launch.setting("host", "127.0.0.1"), Launch.settings.port, Launch.setting("token", "")
		)
	if Launch.setting("unthrottle", false):
		_unthrottle = Unthrottle.new(tree)
	elif Launch.settings.has("speedup"):
		Unthrottle.speed_up(Launch.settings.speedup)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		OS.remove_logger(_errors)


## Call on each tick, once agents have observed. Returns whether they may go on to act.
func review(deciding: bool) -> bool:
	if deciding and not _params_checked:
		_params_checked = true
		RLParams.check_all_read()
	if expected and _scheduler.actors:
		_check_models_are_used()
	if deciding:
		_last_idle = -1
	elif link or _step_limit > 0:  # Otherwise a person is playing, and may be in a menu.
		_check_idle()
	if _errors.first:
		if link and link.is_open:
			link.send_error(_errors.first)
		_finish({"error": _errors.first}, 1)
	elif (link and not link.is_open) or _scheduler.tick >= _tick_limit:
		_finish({}, 0)
	elif _step_limit > 0 and deciding:
		if _scheduler.steps >= _step_limit:
			_finish({"tally": tally()}, 0)
		elif Time.get_ticks_msec() >= _next_heartbeat:
			_next_heartbeat = Time.get_ticks_msec() + HEARTBEAT_MSEC
			_announce({"steps": _scheduler.steps})
	return not finished


func tally() -> Dictionary:
	var behaviors := {}
	var sides := {}
	var by_heuristic := {}
	for actor: Scheduler.Actor in _scheduler.actors.values():
		if actor.is_present() and actor.agent.trainable:
			if actor.decider().get_script() == Driver:
				by_heuristic[actor.behavior] = true
			if not _methods.has(actor.behavior):
				_methods[actor.behavior] = own_methods(actor.agent).map(
					func(method: Dictionary) -> String: return method.name
				)
		if link == null or actor.driver.trains:  # Only the server's, if it has any.
			behaviors[actor.behavior] = behaviors.get(actor.behavior, 0) + actor.size
			sides[actor.agent.side if actor.is_present() else actor.side] = true
	return {
		"steps": _scheduler.steps,
		"episodes": _scheduler.episodes,
		"return_sum": _scheduler.return_sum,
		"stats": RLStats.totals,
		"params": RLParams.known,
		"agents": behaviors,
		"sides": sides.keys(),
		"by_heuristic": by_heuristic.keys(),
		"methods": _methods,
	}


# An agent may spawn late, so this waits a minute of game time, or until the run is over.
func _check_models_are_used() -> void:
	var over := _scheduler.tick >= _tick_limit or (_step_limit and _scheduler.steps >= _step_limit)
	if over or _scheduler.tick >= UNUSED_MODEL_TICKS:
		var names := {}
		for actor: Scheduler.Actor in _scheduler.actors.values():
			names[actor.behavior] = true
		var text := 'The model is for the behavior "%s", but the scene has: %s. Is it the right file?'
		Problem.raise(text % [expected[0], ", ".join(names.keys())])


func _check_idle() -> void:
	var now := Time.get_ticks_msec()
	# A longer tick was a pause in the debugger.
	_idle_msec = _idle_msec + mini(now - _last_idle, LONGEST_TICK_MSEC) if _last_idle >= 0 else 0
	_last_idle = now
	if _scheduler.steps == 0 and _scheduler.actors.is_empty() and _idle_msec > NO_AGENT_MSEC:
		var scene := _tree.current_scene.scene_file_path if _tree.current_scene else "The scene"
		Problem.raise(
			(
				"%s has no agents. Add a node whose script extends RLAgent, or name another scene."
				% scene
			)
		)
	elif _idle_msec > NO_DECISION_MSEC:
		var cause := "are they freed, disabled, not trainable, or waiting for request_decision()?"
		if _tree.paused:
			cause = "the game is paused."
		Problem.raise("No agent has decided for %.0f s: %s" % [NO_DECISION_MSEC / 1000.0, cause])


func _finish(report: Dictionary, exit_code: int) -> void:
	finished = true
	if report:
		_announce(report)
	_tree.quit(exit_code)


## The methods that the developer wrote, as Script describes them.
static func own_methods(agent: RLAgent) -> Array[Dictionary]:
	# The list has a script's own methods, and after them those that it inherits.
	var methods := (agent.get_script() as Script).get_script_method_list()
	var base: Script = RLGroup if agent is RLGroup else RLAgent
	methods.resize(methods.size() - base.get_script_method_list().size())
	return methods


# Standard error is not buffered in release builds, as standard output is.
static func _announce(report: Dictionary) -> void:
	printerr(MARKER + JSON.stringify(report, "", false, true))
