extends "team.gd"
## All the agents of one world, with a new world for each episode.

signal world_changed
signal stepped

const Blocking := preload("blocking.gd")
const Checks := preload("checks.gd")
const Hints := preload("res://addons/gdgym/crowd/hints.gd")
const Recall := preload("recall.gd")
const Rewards := preload("rewards.gd")
const Sight := preload("sight.gd")
const Source := preload("source.gd")
const World := preload("world.gd")

## A float holds whole numbers exactly up to here.
const WORLD_NUMBERS := 1 << 24
const MAX_STEPS := 256

static var _worlds_made := 0

var world: World
## Whether it waits for advance() between steps, so that a person can follow.
var paced := false

var _sight: Sight
var _recall: Recall
var _blocking: Blocking
var _rewards: Rewards
var _blockers := PackedByteArray()
# Tells the server's messages and labels of this episode from those of any other.
var _number := 0
var _max_steps := 0
var _together := false
var _demonstration := false
var _strict_masks := false
var _rest := 0.0


## Takes the next step, or after the last one begins a new world.
func advance() -> void:
	if is_over():
		_finish()
	else:
		request_decision()


func is_over() -> bool:
	return world.steps > 0 and (world.is_solved() or world.steps >= _max_steps)


func _declare_actions(actions: RLActionSpec) -> void:
	actions.discrete(&"move", World.DIRECTIONS.size())


func _begin_episode() -> void:
	var layout := Source.next(_given)
	if layout == null:
		return
	world = World.new(layout)
	size = world.cells.size()
	_sight = Sight.new(world, RLParams.get_bool("turn", true))
	_recall = Recall.new(world, _sight) if RLParams.get_bool("remember", true) else null
	# It only sets rewards, which a person does not see.
	_blocking = Blocking.new(world, _sight) if RLParams.get_bool("blocking", not paced) else null
	_blockers.resize(size)
	_blockers.fill(0)
	_rewards = Rewards.new()
	var crossing := 2 * (layout.width + layout.height)  # A person wants to see a big world end.
	_max_steps = RLParams.get_int("max_steps", maxi(MAX_STEPS, crossing) if paced else MAX_STEPS)
	_together = (
		RLParams.get_string("moves", "sequential", ["sequential", "simultaneous"]) != "sequential"
	)
	_demonstration = false
	_strict_masks = RLParams.get_bool("strict_masks", false)
	_rest = RLParams.get_float("rest", 0.0)
	if not (
		Checks.param("max_steps", _max_steps, _max_steps >= 1, "at least 1")
		and Checks.param("rest", _rest, _rest >= 0.0 and _rest <= 1.0, "from 0 to 1")
	):
		return
	_worlds_made = (_worlds_made + 1) % WORLD_NUMBERS
	_number = _worlds_made
	RLMessages.send("world", PackedInt32Array([_number]).to_byte_array() + world.layout.to_bytes())
	world_changed.emit()
	request_decision()


# Most steps of a long episode are those of agents that have arrived and have nobody near. Leaving
# most of them out spends the training on the agents that have something to decide.
func _choose_members() -> PackedInt32Array:
	var members := PackedInt32Array()
	if _rest <= 0.0 or _demonstration:
		return members
	var row := world.stride
	var near: PackedInt32Array = [0, 1, 2, row - 1, row, row + 1, 2 * row]
	var needed := PackedByteArray()
	needed.resize(size + 2)  # FREE and WALL index the two at the end.
	var occupants := world.occupants
	var places := world.places
	var goals := world.goals
	for agent in size:
		if places[agent] != goals[agent]:
			var cell := world.cells[agent]
			for offset in near:
				needed[occupants[cell + offset]] = 1
				needed[occupants[cell - offset]] = 1
	for agent in size:
		if needed[agent] or randf() >= _rest:
			members.append(agent)
	return members


func _observe_group(members: PackedInt32Array, observations: RLColumns) -> void:
	_sight.observe(members, observations)
	if _recall:
		_recall.observe(members, observations)


func _mask_group(members: PackedInt32Array) -> PackedByteArray:
	var allowed := PackedByteArray()
	allowed.resize(5 * members.size())
	allowed.fill(1)
	var strict := _strict_masks and not _together
	var occupants := world.occupants
	var offsets := world.offsets
	var at := 0
	for agent in members:
		var cell := world.cells[agent]
		var first := 5 * _sight.turns[agent]
		var back := world.cell_at(world.places_before[agent]) if strict else -1
		for choice in range(1, 5):
			var target := cell + offsets[Hints.MOVES[first + choice]]
			var occupant := occupants[target]
			if occupant == World.WALL or (strict and (occupant != World.FREE or target == back)):
				allowed[at + choice] = 0
		at += 5
	return allowed


func _label_group(members: PackedInt32Array, labels: RLColumns) -> void:
	var states := PackedVector4Array()
	var blocking := PackedByteArray()
	var to_cell := Vector2(1, world.layout.width)
	for agent in members:
		states.append(
			Vector4(_number, agent, world.places[agent].dot(to_cell), _sight.turns[agent])
		)
		blocking.append(_blockers[agent])
	labels.add(&"state", states.to_byte_array().to_float32_array())
	labels.add(&"blocking", blocking)


func _act_group(members: PackedInt32Array, values: PackedFloat32Array) -> void:
	var moves := PackedByteArray()
	moves.resize(size)
	var turns := _sight.turns
	for row in members.size():
		moves[members[row]] = Hints.MOVES[5 * turns[members[row]] + int(values[row])]
	if _together:
		world.step_together(moves)
	else:
		var order := Array(members)
		order.shuffle()
		world.step_in_turn(order, moves)
	if _recall:
		_recall.update()
	_sight.update()
	if _blocking:
		for agent in size:
			_blockers[agent] = int(_blocking.is_blocking(agent))
	if _given:
		_tell_places(world.places)
	var earned := _rewards.earned(world, members, _blockers)
	if _recall and _rewards.revisit:
		for row in members.size():
			earned[row] += _rewards.revisit * _recall.wear(members[row])
	add_rewards(members, earned)
	stepped.emit()
	if not paced:
		advance()


func _finish() -> void:
	if not _demonstration:
		_count_world(world.is_solved(), world.steps)
	if world.is_solved():
		add_reward(_rewards.finish)
		end_episode()
	else:
		truncate_episode()


func _on_message(topic: String, content: PackedByteArray) -> void:
	if topic == "demonstrate" and content.decode_s32(0) == _number:
		_demonstration = true
		_together = true  # As the planner assumed.
	else:
		super(topic, content)
