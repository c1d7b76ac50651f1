@icon("../icons/agent.svg")
class_name RLAgent
extends Node
## A character that can be trained. Extend it, and put it inside the character's scene.
##
## The agent is driven by the trainer if the game was started for training, else by its
## [member model], else by [method _heuristic]. It observes through the sensor nodes below it or
## beside it, plus [method _observe].
## [codeblock]
## func _declare_actions(actions: RLActionSpec) -> void:
##     actions.continuous(&"move", 2)
##
## func _act(action: RLAction) -> void:
##     ball.steering = action.vector2(&"move")
##
## func _on_ball_hit_wall() -> void:
##     add_reward(-1.0)
##     end_episode()
## [/codeblock]

## The episode is about to begin: [method _begin_episode] comes next.
signal episode_beginning
## The episode was truncated by [member max_episode_ticks].
signal timed_out

## Whether agents of one behaviour take turns to decide, or all decide on the same tick.
enum Stagger {
	WITH_MODEL,  ## Only when a model drives them. Training is fastest with one large batch.
	ALWAYS,  ## In training too.
	NEVER,  ## All decide on the same tick.
}

## How a model's outputs become an action.
enum ActionChoice {
	AS_MODEL,  ## In whichever of the two ways did better when the model was trained.
	SAMPLE,  ## At random, by the policy's own probabilities. Varied, and rarely stuck.
	BEST,  ## Always the most likely action. Steady, but it can get stuck.
}

const _Actor := preload("actor.gd")
const _Session := preload("../drivers/session.gd")

## The trained policy. It can be swapped, or cleared, while the game runs.
@export var model: RLModel:
	set(value):
		model = value
		_reassign()
## Agents with the same name share one policy. Empty means the name of the script's file.
@export var behavior_name := ""
## Physics ticks from one decision to the next. A model brings its own. With 0 the agent decides
## only on [method request_decision], as in a turn-based game.
@export_range(0, 120, 1, "or_greater", "suffix:ticks") var decision_period := 8
## An episode is cut short at the first decision after this long. 0 means never.
@export_range(0, 100000, 1, "or_greater", "suffix:ticks") var max_episode_ticks := 0

@export_group("Training")
## If false, the agent keeps to its model or heuristic while others are trained.
@export var trainable := true:
	set(value):
		trainable = value
		_reassign()
## For self-play: agents on different sides are opponents.
@export_range(0, 255) var side := 0

@export_group("Advanced")
## How many of the latest observations the policy sees at once. Two or more reveal motion.
@export_range(1, 16) var stacked_observations := 1
## Ticks between [method _begin_episode] and the first decision. Physics needs two to notice
## teleported bodies and to deliver the old episode's last signals, which are ignored.
@export_range(0, 8, 1, "or_greater", "suffix:ticks") var settle_ticks := 2
## Spreads decisions over the period, so that a crowd costs the same on every tick.
@export var stagger := Stagger.WITH_MODEL
## Overrides the model's choice between sampling and taking the best action.
@export var action_choice := ActionChoice.AS_MODEL
## Makes this agent's sampling repeatable. Setting it restarts the sequence. 0 means unseeded.
@export var sampling_seed := 0:
	set(value):
		sampling_seed = value
		if _actor:
			_actor.set_seed(value)

var _actor: _Actor


# Unlike _ready(), this is still called when a subclass defines its own.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and (_actor == null or _actor.retired):
		_join_session()
	elif what == NOTIFICATION_EXIT_TREE:
		_actor.leave()


## Adds to the reward for the latest action. Ignored between episodes.
func add_reward(amount: float) -> void:
	if _actor:
		_actor.add_reward(amount)


## Adds to a counter of [RLStats]. Ignored between episodes.
func count(counter: StringName, amount := 1.0) -> void:
	if _actor and _actor.is_scoring():
		RLStats.add(counter, amount)


## Ends the episode because the agent won or lost: nothing more could have been earned.
## [method _begin_episode] follows shortly before the agent's next decision.
func end_episode() -> void:
	if _actor:
		_actor.end(true)


## Cuts the episode short, as a time-out does: the agent could have gone on earning.
func truncate_episode() -> void:
	if _actor:
		_actor.end(false)


## Asks for a decision at the start of the next physics tick, or as soon as the episode has begun.
func request_decision() -> void:
	if _actor:
		_Session.current().scheduler.request(_actor)


## True from an episode's first decision until it ends.
func is_running() -> bool:
	return _actor != null and _actor.running


## Override to say what the agent can do. Called once.
func _declare_actions(_actions: RLActionSpec) -> void:
	pass


## Override to carry out a decision. Between episodes it is called once with the idle action, if
## there is one (see [method RLActionSpec.discrete]), so that a held action does not carry over.
func _act(_action: RLAction) -> void:
	pass


## Override to put the character and its world back at a start.
func _begin_episode() -> void:
	pass


## Override to observe more than the sensors do. Return a [PackedFloat32Array], or an [Array] of
## numbers, booleans and vectors. Its length must never change.
func _observe() -> Variant:
	return null


## Override to forbid choices of discrete actions for the coming decision.
func _mask_actions(_mask: RLActionMask) -> void:
	pass


## Override to add labels: facts for the trainer alone, which a policy can be taught to predict, or
## an expert can read. They are not part of the model, and a shipped game never asks for them.
func _add_training_labels(_labels: RLColumns) -> void:
	pass


## Override to give a reward once per decision, after its action has played out. Cheaper than
## calling [method add_reward] on every tick.
func _step_reward() -> float:
	return 0.0


## Override to fill in the action by hand, from the keyboard or by a rule.
func _heuristic(_action: RLAction) -> void:
	pass


func _time_out() -> void:
	if _actor:
		_actor.time_out()


func _reassign() -> void:
	if _actor:
		_Session.current().assign_driver(_actor)


func _join_session() -> void:
	_actor = _Session.new_actor(self)
	_Session.current().scheduler.add(_actor)
