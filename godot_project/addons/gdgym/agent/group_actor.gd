extends "actor.gd"
## The state of a group's episodes.
##
## The trainer takes its rows whole. To a model or a heuristic it poses as one member after another.

const GroupObserver := preload("group_observer.gd")

const MAX_SIZE := 1 << 16

## The model or heuristic that decides for each member, when the trainer does not.
var member_driver: Driver
## Whose rows the observations, masks and labels hold.
var members := PackedInt32Array()
var everyone := PackedInt32Array()
var masks := PackedByteArray()
## Everyone's observations and labels as the episode ended. Empty if the group had left the game.
var last_readings: Array = []
## By member: earned since it was last sent to the trainer, and in the whole episode.
var rewards := PackedFloat32Array()
var returns := PackedFloat32Array()
## The actions of the latest decision, row after row.
var chosen := PackedFloat32Array()

var _memories: Dictionary[int, PackedFloat32Array] = {}
var _memories_of: Driver
var _next_row := -1


func decider() -> Driver:
	return driver if driver.trains else member_driver


func add_reward(amount: float) -> void:
	if amount != 0.0:
		var amounts := PackedFloat32Array()
		amounts.resize(size)
		amounts.fill(amount)
		add_rewards(everyone, amounts)


func add_rewards(earners: PackedInt32Array, amounts: PackedFloat32Array) -> void:
	var total := RLColumns.sum(amounts)
	if not absf(total) < LARGEST_FLOAT32:
		super.add_reward(total)  # Which refuses it.
	elif not is_scoring():
		return
	elif earners.size() != amounts.size() or not _are_members(earners):
		Problem.report(agent, "must give add_rewards() its own members, and one amount for each.")
	else:
		episode_return += total
		for i in earners.size():
			rewards[earners[i]] += amounts[i]
			returns[earners[i]] += amounts[i]


func close_step(tick: int) -> void:
	decide_members(0)  # The last decision may still be under way.
	super(tick)


## For the trainer: the actions of all who decide.
func act_together(values: PackedFloat32Array) -> void:
	episode_steps += 1
	chosen = values
	if running and is_instance_valid(agent):
		agent._act_group(members, values)


## The action of the member that it is posing as.
func act(values: PackedFloat32Array) -> void:
	chosen.append_array(values)


func rest() -> void:
	if actions.has_idle:
		var values := PackedFloat32Array()
		for i in size:
			values.append_array(actions.idle)
		agent._act_group(everyone, values)


## What the model that now decides remembers of a member. Empty if nothing.
func memory_of(member: int) -> PackedFloat32Array:
	var known := _memories_of == member_driver and _memories.has(member)
	return _memories[member] if known else PackedFloat32Array()


func begin_decision() -> void:
	chosen = PackedFloat32Array()
	_next_row = 0


## Decides for up to `limit` more members, or with 0 for all. Returns whether some are left.
func decide_members(limit: int) -> bool:
	if _next_row < 0 or not running or not is_present():
		_next_row = -1
		return false
	if _memories_of != member_driver:
		_memories_of = member_driver
		_memories.clear()
	var last := mini(_next_row + limit, members.size()) if limit > 0 else members.size()
	for row in range(_next_row, last):
		_pose_as(row)
		member_driver.decide([self])
		if chosen.size() <= row * actions.idle.size():  # Every choice was forbidden.
			chosen.append_array(actions.idle)
		if memory:
			_memories[members[row]] = memory
	_next_row = last if last < members.size() else -1
	if _next_row < 0:
		act_together(chosen)
	return _next_row >= 0


func _new_observer() -> Observer:
	return GroupObserver.new(agent)


func _read(first: bool) -> bool:
	if first:
		size = clampi(agent.size, 1, MAX_SIZE)
		if size != agent.size:
			Problem.report(agent, "has size %d. Make it 1 to %d." % [agent.size, MAX_SIZE])
		everyone = PackedInt32Array(range(size))
		for totals: PackedFloat32Array in [rewards, returns]:
			totals.resize(size)
			totals.fill(0.0)
		_memories.clear()
		last_readings = []
	members = agent._choose_members().duplicate()
	if members.is_empty():
		members = everyone
	elif not _are_in_order(members):
		members = everyone
		Problem.report(agent, "must choose its own members, each once and in rising order.")
		return false
	return observer.observe_members(members) and (labels == null or _read_labels(members))


# A decision may be on its way, or even being observed, and must keep its own rows.
func _read_last() -> void:
	last_readings = observer.columns.aside(observer.observe_members.bind(everyone))
	if labels:
		last_readings = last_readings + labels.aside(_read_labels.bind(everyone))


func _ask_for_labels(rows: PackedInt32Array) -> void:
	agent._label_group(rows, labels)


func _update_mask() -> void:
	var width := actions.choice_count
	masks = agent._mask_group(members).duplicate()
	var size_wanted := members.size() * width
	if masks and (masks.size() != size_wanted or masks.count(0) + masks.count(1) != size_wanted):
		usable = false
		masks.clear()
		Problem.report(agent, "must return %d zeros or ones a member from _mask_group()." % width)
	if masks.is_empty():
		masks.resize(size_wanted)
		masks.fill(1)
		return
	for branch in actions.discrete_slots:
		var slot := actions.discrete_slots[branch]
		for at in range(slot.z, masks.size(), width):
			var first := masks.find(1, at)
			if first < 0 or first >= at + slot.y:
				_refuse_mask(branch)
				return


func _pose_as(row: int) -> void:
	agent.member = members[row]
	if usable:
		observer.select(row)
	mask.allowed = masks.slice(row * actions.choice_count, (row + 1) * actions.choice_count)
	if memory:
		memory = memory.duplicate()
		memory.fill(0.0)
		memory = _memories.get(members[row], memory)


func _are_members(numbers: PackedInt32Array) -> bool:
	for number in numbers:
		if number < 0 or number >= size:
			return false
	return true


func _are_in_order(numbers: PackedInt32Array) -> bool:
	var before := -1
	for number in numbers:
		if number <= before:
			return false
		before = number
	return before < size
