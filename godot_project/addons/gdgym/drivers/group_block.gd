extends "frame_block.gd"
## The part of a frame for a behaviour whose agents are members of groups.

const GroupActor := preload("../agent/group_actor.gd")

# By actor id: each member's id on the wire, for this episode.
var _ids_of: Dictionary[int, PackedInt32Array] = {}
var _free_ids := PackedInt32Array()
var _id_count := 0


func add_end(actor: Actor) -> void:
	var group := actor as GroupActor
	if not _ids_of.has(group.id):
		return
	var readings := group.last_readings
	if readings.size() != _columns.size() + _labels.size():
		readings = _decision_readings(group).map(_for_everyone.bind(group))
	_add_members(group, group.everyone, readings)
	for total in group.returns:
		_outcomes.append_array([float(group.terminated), total, group.episode_steps])
	_free_ids.append_array(_ids_of[group.id])
	_ids_of.erase(group.id)


func add_decision(actor: Actor) -> void:
	var group := actor as GroupActor
	if not _ids_of.has(group.id):
		_ids_of[group.id] = _take_ids(group.size)
	_add_members(group, group.members, _decision_readings(group))
	_masks.append_array(group.masks)
	deciding.append(group)


func act(values: PackedFloat32Array, at: int) -> int:
	for group: GroupActor in deciding:
		var until := at + group.members.size() * group.actions.idle.size()
		group.act_together(values.slice(at, until))
		at = until
	deciding.clear()
	return at


func clear() -> void:
	super()
	_ids_of.clear()
	_free_ids.clear()
	_id_count = 0


func _readings(actor: Actor) -> Array:
	return actor.observer.columns.readings


func _decision_readings(group: GroupActor) -> Array:
	return _readings(group) + (group.labels.readings if _labels else [])


func _add_members(group: GroupActor, members: PackedInt32Array, readings: Array) -> void:
	var ids := _ids_of[group.id]
	var rewards := group.rewards
	for member in members:
		_ids.append(ids[member])
		_rewards.append(rewards[member])
		_sides.append(group.side)
		rewards[member] = 0.0
	var columns := _columns + _labels
	for i in columns.size():
		columns[i].append_array(readings[i])


# A group that left the game was not observed again. Members that sat out its last decision get
# the row of one that did not, which is a likelier state than zeros are.
static func _for_everyone(reading: Variant, group: GroupActor) -> Variant:
	var width := int(reading.size() / float(group.members.size()))
	var rows: Variant = reading.slice(0, 0)
	for member in group.size:
		var row := mini(group.members.bsearch(member), group.members.size() - 1)
		rows.append_array(reading.slice(row * width, (row + 1) * width))
	return rows


func _take_ids(count: int) -> PackedInt32Array:
	var reused := mini(count, _free_ids.size())
	var ids := _free_ids.slice(_free_ids.size() - reused)
	_free_ids.resize(_free_ids.size() - reused)
	ids.append_array(range(_id_count, _id_count + count - reused))
	_id_count += count - reused
	return ids
