class_name RLColumns
extends RefCounted
## Named arrays with one row for each agent: a group's observations, or labels.
##
## The names, their order and the size of a row must never change.

const _Problem := preload("problem.gd")

## The arrays that were added last, in order.
var readings: Array = []
## For each, its [code]name[/code], [code]shape[/code] and [code]dtype[/code].
var entries: Array[Dictionary] = []
## For each, how many numbers a row has.
var sizes := PackedInt32Array()

var _agent: Node
var _noun: String
var _rows := 1
var _names: Array[StringName] = []
var _types := PackedInt32Array()
var _fixed := false
var _usable := true


func _init(agent: Node, noun: String) -> void:
	_agent = agent
	_noun = noun


## Adds a [PackedFloat32Array] or a [PackedByteArray], row after row. [param shape] is that of one
## row. Bytes shaped as channels, height and width are an image.
func add(column: StringName, values: Variant, shape: PackedInt32Array = []) -> void:
	if not _usable:
		return
	if not (values is PackedFloat32Array or values is PackedByteArray):
		_refuse('must give %s "%s" as a PackedFloat32Array or a PackedByteArray.', column)
		return
	var at := readings.size()
	if not _fixed and at == _names.size() and not _declare(column, values, shape):
		return
	if at >= _names.size() or _names[at] != column:
		_refuse('added %s "%s" out of turn. Always add the same ones, in one order.', column)
	elif typeof(values) != _types[at] or values.size() != sizes[at] * _rows:
		_refuse('changed the size or type of %s "%s". Give one fixed row for each agent.', column)
	elif values is PackedFloat32Array and not is_finite(sum(values)):
		_refuse('has NaN or an infinite value in %s "%s". Look for a division by zero.', column)
	else:
		readings.append(values.duplicate())  # The script may reuse its array.


## Finite only if every number is.
static func sum(numbers: PackedFloat32Array) -> float:
	var total := 0.0
	for number in numbers:
		total += number
	return total


## For the addon: starts again, for this many agents.
func open(rows: int) -> void:
	_rows = rows
	_usable = true
	readings = []


## For the addon: calls [param fill], which opens and closes the columns, and returns what it added.
## What was being added meanwhile is left as it was.
func aside(fill: Callable) -> Array:
	var held := [readings, _rows, _usable]
	var complete: bool = fill.call()
	var added: Array = readings if complete else []
	readings = held[0]
	_rows = held[1]
	_usable = held[2]
	return added


## For the addon: whether all was added as it should be.
func close() -> bool:
	_fixed = true
	if _usable and readings.size() < _names.size():
		_refuse('left out %s "%s". Always add the same ones.', _names[readings.size()])
	return _usable


func _declare(column: StringName, values: Variant, shape: PackedInt32Array) -> bool:
	var lengths := Array(shape) if shape else [int(values.size() / float(_rows))]
	var size: int = lengths.reduce(func(a: int, b: int) -> int: return a * b)
	if _names.has(column):
		_refuse('added %s "%s" twice. Rename one.', column)
	elif lengths.min() < 1 or values.size() != size * _rows:
		var rows := "%d rows of shape %s" % [_rows, lengths] if shape else "%d equal rows" % _rows
		_refuse('has %d numbers in %%s "%%s", which are not %s.' % [values.size(), rows], column)
	else:
		_names.append(column)
		_types.append(typeof(values))
		sizes.append(size)
		var dtype := "uint8" if values is PackedByteArray else "float32"
		entries.append({"name": String(column), "shape": lengths, "dtype": dtype})
	return _usable


func _refuse(text: String, column: StringName) -> void:
	_usable = false
	_Problem.report(_agent, text % [_noun, column])
