extends RefCounted
## The state of one agent's episodes. It outlives the node, so that a freed agent's end is reported.

## The episode ended, or the agent left the tree.
signal stopped
## The game ended an episode in which the agent had yet to decide.
signal withdrawn

const Observer := preload("observer.gd")
const Problem := preload("problem.gd")
const Driver := preload("../drivers/driver.gd")
const Moment := preload("../sensors/moment.gd")

const LARGEST_FLOAT32 := 3.4e38
const ONE: PackedInt32Array = [0]

var agent: RLAgent
var driver: Driver
## Reused only after this actor's last episode has been reported.
var id := 0
var behavior := ""
var side := 0
## How many agents it stands for.
var size := 1
## 0 means on request.
var period := 1
## Decisions fall on the ticks that leave this remainder when divided by the period.
var phase := 0
var due_tick := -1
## The coming episode's first decision cannot be before this tick.
var ready_tick := 0
var requested := false
var retired := false

var actions := RLActionSpec.new()
var action: RLAction
var mask: RLActionMask
var observer: Observer
## Null once the agent has turned out to have none.
var labels: RLColumns
## False if the latest observation or mask had a problem, and no policy may see it.
var usable := false
## The instance id of the model driver that last checked the spec, and its verdict.
var checked_by := 0
var fits := false
## For sampling, if the agent has a seed of its own.
var random: RandomNumberGenerator
## What a model remembers from one decision to the next.
var memory := PackedFloat32Array()

var running := false
## True from the end of an episode until the scheduler has reported it.
var ended := false
var terminated := false
## Earned since it was last sent to the trainer.
var reward := 0.0
var episode_return := 0.0
var episode_steps := 0
var timeout_tick := 0

var _end_frame := -1
var _step_reward_due := false


func _init(node: RLAgent) -> void:
	agent = node
	set_seed(node.sampling_seed)


## The name that it trains under. The editor asks too.
static func behavior_of(node: RLAgent) -> String:
	if node.behavior_name:
		return node.behavior_name
	var path: String = node.get_script().resource_path
	return "agent" if "::" in path or not path else path.get_file().get_basename()


func set_seed(value: int) -> void:
	random = RandomNumberGenerator.new() if value != 0 else null
	if random:
		random.seed = value


## Reads the agent's declarations, once its scene is ready. False means that it cannot act.
func prepare() -> bool:
	behavior = behavior_of(agent)
	agent._declare_actions(actions)
	if actions.problem:
		Problem.report(agent, "cannot act: %s. Fix _declare_actions()." % actions.problem)
		return false
	if actions.branches.is_empty():
		Problem.report(agent, "has no actions. Override _declare_actions() in its script.")
		return false
	action = RLAction.new(actions, agent)
	mask = RLActionMask.new(actions, agent)
	observer = _new_observer()
	labels = RLColumns.new(agent, "label")
	return true


## Valid after the first observation.
func spec() -> Dictionary:
	var described := {
		"name": behavior,
		"observations": observer.describe(),
		"actions": actions.branches,
		"period": period,
	}
	if labels and labels.entries:
		described["labels"] = labels.entries
	return described


## The driver that picks its actions.
func decider() -> Driver:
	return driver


func is_present() -> bool:
	return is_instance_valid(agent) and agent.is_inside_tree()


func is_active() -> bool:
	return is_instance_valid(agent) and agent.is_inside_tree() and agent.can_process()


## Includes the tick on which the episode ended, so that the order of calls does not matter.
func is_scoring() -> bool:
	return running or (ended and _end_frame == Engine.get_physics_frames())


func add_reward(amount: float) -> void:
	if not absf(amount) < LARGEST_FLOAT32:
		var what := "NaN" if is_nan(amount) else "infinite"
		Problem.report(agent, "was given a reward that is %s. Look for a division by zero." % what)
	elif running or is_scoring():
		reward += amount
		episode_return += amount


## Collects what the latest action earned, and applies the time-out.
func close_step(tick: int) -> void:
	_take_step_reward()
	if tick >= timeout_tick:
		time_out()


func time_out() -> void:
	if running and is_present():
		var was_requested := requested
		end(false)
		requested = was_requested  # The game may be waiting for this decision.
		agent.timed_out.emit()


## Observes for a decision on this tick. The first one starts the episode.
func observe(tick: int) -> void:
	var first := not running
	if first:
		running = true
		reward = 0.0
		episode_return = 0.0
		episode_steps = 0
		timeout_tick = tick + agent.max_episode_ticks if agent.max_episode_ticks > 0 else 1 << 62
		memory.fill(0.0)
		side = agent.side
	requested = false
	_step_reward_due = true
	usable = _read(first)
	if actions.choice_count > 0:
		_update_mask()


func act(values: PackedFloat32Array) -> void:
	episode_steps += 1
	# Another agent's action on this tick may have ended this one's episode, or freed it.
	if running and is_instance_valid(agent):
		action.values = values
		agent._act(action)


## Replaces the action that the agent may still be holding.
func rest() -> void:
	if actions.has_idle:
		action.values = actions.idle.duplicate()
		agent._act(action)


func end(as_terminated: bool) -> void:
	if not running:
		if not ended:
			withdrawn.emit()
		return
	running = false
	ended = true
	requested = false
	terminated = as_terminated
	_end_frame = Engine.get_physics_frames()
	if is_present():
		_take_step_reward()
		if driver.trains:
			Moment.number += 1
			_read_last()
	stopped.emit()


func leave() -> void:
	stopped.emit()


# Once for each decision, though the hook itself may end the episode.
func _take_step_reward() -> void:
	if _step_reward_due:
		_step_reward_due = false
		add_reward(agent._step_reward())


func _new_observer() -> Observer:
	return Observer.new(agent)


func _read(first: bool) -> bool:
	return observer.observe(first) and (labels == null or _read_labels(ONE))


func _read_last() -> void:
	usable = _read(false)


func _read_labels(rows: PackedInt32Array) -> bool:
	if not driver.trains:
		return true
	labels.open(rows.size())
	_ask_for_labels(rows)
	var complete := labels.close()
	if labels.entries.is_empty():
		labels = null
	return complete


func _ask_for_labels(_rows: PackedInt32Array) -> void:
	agent._add_training_labels(labels)


func _update_mask() -> void:
	mask.allowed.fill(1)
	agent._mask_actions(mask)
	var blocked := mask.blocked_branch()
	if blocked:
		_refuse_mask(blocked)


func _refuse_mask(branch: StringName) -> void:
	usable = false
	var text := 'forbids every choice of "%s". Leave one allowed, or end the episode first.'
	Problem.report(agent, text % branch)
