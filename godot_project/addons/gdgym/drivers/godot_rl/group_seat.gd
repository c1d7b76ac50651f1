extends "seat.gd"
## A group's place in godot-rl's list of agents: a row for each member.


func masks() -> PackedByteArray:
	return actor.masks


func is_whole() -> bool:
	return actor.size == size and actor.members.size() == size


func _act(values: PackedFloat32Array) -> void:
	var width := actor.actions.idle.size()
	var choices := actor.actions.choice_count
	var allowed := PackedFloat32Array()
	for row in size:
		var action := values.slice(row * width, (row + 1) * width)
		actor.mask.allowed = masks().slice(row * choices, (row + 1) * choices)
		actor.mask.correct(action)
		allowed.append_array(action)
	actor.act_together(allowed)


func _take_rewards() -> void:
	for row in size:
		_rewards[row] += actor.rewards[row]
	actor.rewards.fill(0.0)


func _encode(last: bool) -> Array[Dictionary]:
	var columns: RLColumns = actor.observer.columns
	var readings: Array = actor.last_readings if last else columns.readings
	if readings.size() < columns.sizes.size():
		return _observations  # The group's error has been reported.
	var rows: Array[Dictionary] = []
	for row in size:
		var parts := []
		for i in columns.sizes.size():
			parts.append(readings[i].slice(row * columns.sizes[i], (row + 1) * columns.sizes[i]))
		rows.append(spaces.encode(parts))
	return rows
