extends "observer.gd"
## A group's observations. Its readings are those of one member at a time, for a model.

var columns: RLColumns


func _init(group: RLAgent) -> void:
	super(group)
	columns = RLColumns.new(group, "observation")
	if _stack > 1 or _sensors.any(group.is_ancestor_of):
		Problem.report(group, "is a group, which has no sensors or stacking. Use _observe_group().")


func describe() -> Array[Dictionary]:
	return columns.entries


func observe_members(members: PackedInt32Array) -> bool:
	columns.open(members.size())
	_agent._observe_group(members, columns)
	if not columns.close():
		return false
	if columns.entries.is_empty():
		Problem.report(_agent, "observes nothing. Override _observe_group().")
	return not columns.entries.is_empty()


func select(row: int) -> void:
	readings.resize(columns.readings.size())
	for i in readings.size():
		readings[i] = columns.readings[i].slice(
			row * columns.sizes[i], (row + 1) * columns.sizes[i]
		)
