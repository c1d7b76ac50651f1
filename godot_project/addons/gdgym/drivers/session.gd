extends RefCounted
## Runs every agent in the game, and gives each its driver. The first agent starts it.

signal message_received(topic: String, content: PackedByteArray)
## These actors, by driver, have observed and are about to decide.
signal observed(batches: Dictionary[Driver, Array])

const Actor := preload("../agent/actor.gd")
const Driver := preload("driver.gd")
const GroupDriver := preload("group_driver.gd")
const Launch := preload("launch.gd")
const Link := preload("link.gd")
const ModelDriver := preload("model_driver.gd")
const Models := preload("models.gd")
const OverlayKeys := preload("../overlay/keys.gd")
const Scheduler := preload("../agent/scheduler.gd")
const Session := preload("session.gd")
const Supervisor := preload("supervisor.gd")
const TrainerDriver := preload("trainer_driver.gd")

const META := &"_gdgym_session"

var scheduler := Scheduler.new()
## Null unless gdgym's server drives the game.
var link: Link

var _tree: SceneTree
var _first_scene := ""
var _reloading := false
var _heuristic := Driver.new()
var _groups := GroupDriver.new()
var _trainer: TrainerDriver
var _supervisor: Supervisor
var _models := Models.new()


static func current() -> Session:
	var tree := Engine.get_main_loop() as SceneTree
	return tree.get_meta(META) if tree.has_meta(META) else start(tree)


static func start(tree: SceneTree) -> Session:
	var session := Session.new(tree)
	tree.set_meta(META, session)  # The tree owns it, so it is freed before the scripts are.
	return session


static func new_actor(agent: RLAgent) -> Actor:
	return GroupDriver.GroupActor.new(agent) if agent is RLGroup else Actor.new(agent)


func _init(tree: SceneTree) -> void:
	_tree = tree
	tree.physics_frame.connect(_on_physics_frame)
	scheduler.admitted.connect(_on_admitted)
	if not Launch.settings.is_empty():
		_follow_launch()
	OverlayKeys.install(tree)


func assign_driver(actor: Actor) -> void:
	if actor.observer == null or actor.retired:
		return  # Not admitted yet, or gone.
	var agent := actor.agent
	var period := agent.decision_period
	var served: Dictionary = Launch.setting("served", {actor.behavior: period})
	if actor.driver == _trainer and _trainer and not agent.trainable:
		_trainer.release(actor)
	actor.driver = _heuristic
	actor.checked_by = 0
	if _trainer and agent.trainable and served.has(actor.behavior):
		actor.driver = _trainer
		period = served[actor.behavior]
		period = Launch.setting("action_repeat", period) if period > 0 else 0
	else:
		var driver := _models.driver_for(agent, actor.behavior)
		if driver:
			actor.driver = driver
			period = driver.period if driver.period >= 0 else period
	var staggered := agent.stagger == RLAgent.Stagger.ALWAYS
	if agent.stagger == RLAgent.Stagger.WITH_MODEL:
		staggered = actor.driver is ModelDriver
	if actor is GroupDriver.GroupActor and not actor.driver.trains:
		actor.member_driver = actor.driver
		actor.driver = _groups
	scheduler.set_period(actor, period, staggered)


func _follow_launch() -> void:
	_supervisor = Supervisor.new(_tree, scheduler)
	if Launch.settings.has("seed"):
		seed(Launch.settings.seed)
	if _supervisor.link and Launch.setting("godot_rl", false):
		var dialect: GDScript = load(Launch.GODOT_RL + "lockstep_driver.gd")
		_trainer = dialect.new(_supervisor.link, scheduler, _tree)
	elif _supervisor.link:
		link = _supervisor.link
		_trainer = TrainerDriver.new(link)
	if _trainer:
		_trainer.message_received.connect(message_received.emit)
		_trainer.reset_requested.connect(_reset)
		_trainer.tally_requested.connect(_send_tally)
	_models.load_given()
	if _models.given and link == null and Launch.is_watched():
		_models.reloaded.connect(_on_models_reloaded)
		_tree.process_frame.connect(_models.reload_changed)
	_supervisor.expected = _models.given.keys() + Launch.setting("served", {}).keys()
	_supervisor.expected.erase("")


func _on_admitted(actor: Actor) -> void:
	assign_driver(actor)
	if _trainer:
		_trainer.admit(actor)
	if _supervisor:
		_supervisor.expected.erase(actor.behavior)


func _on_physics_frame() -> void:
	if _supervisor and (_supervisor.finished or _reloading):
		return
	var batches: Dictionary[Driver, Array] = {}
	if not _tree.paused:
		batches = scheduler.observe()
		if batches:
			observed.emit(batches)
	var trained: Array = batches.get(_trainer, []) if _trainer else []
	if trained:
		_trainer.gather(trained)
		batches.erase(_trainer)
	var deciding := not (trained.is_empty() if _trainer else batches.is_empty())
	if _supervisor and not _supervisor.review(deciding):
		return
	if _first_scene.is_empty() and _tree.current_scene:
		_first_scene = _tree.current_scene.scene_file_path
	# The trainer goes first, so that no script runs between gathering its frame and sending it.
	if trained:
		var steps := _trainer.exchange()
		if scheduler.tick < 0:
			return  # The server answered with a reset.
		scheduler.steps += steps
	for driver in batches:
		scheduler.steps += driver.decide(batches[driver])
	if _groups.unfinished:
		_groups.work()


func _on_models_reloaded() -> void:
	for actor: Actor in scheduler.actors.values():
		if actor.is_present():
			assign_driver(actor)


func _send_tally() -> void:
	link.send_json(Link.Kind.TALLY, _supervisor.tally())


# Loading the scene again is the only reset that needs nothing from the game's scripts.
func _reset(settings: Dictionary) -> void:
	Launch.settings.merge(settings, true)
	seed(Launch.settings.seed)
	RLStats.totals.clear()
	_models.reset()
	# The scene comes at the end of the frame. Without --fixed-fps, that is any number of ticks away.
	_reloading = _tree.change_scene_to_file(_first_scene) == OK
	if _reloading:
		_tree.scene_changed.connect(func() -> void: _reloading = false, CONNECT_ONE_SHOT)
	scheduler.reset()
