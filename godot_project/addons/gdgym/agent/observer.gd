extends RefCounted
## Reads one agent's sensors, checks the readings and stacks them.

const Problem := preload("problem.gd")
const Motion := preload("../sensors/motion.gd")
const Numbers := preload("../sensors/numbers.gd")
const Senses := preload("senses.gd")

## The name of the observation that [method RLAgent._observe] returns.
const OWN_NAME := "observe"

## The latest observation: for each source, a PackedFloat32Array or a PackedByteArray.
var readings: Array = []

var _agent: RLAgent
var _stack: int
var _names := PackedStringArray()
var _sources: Array[Callable] = []
var _sensors: Array[Node] = []
# Found at the first reading.
var _shapes: Dictionary[int, PackedInt32Array] = {}
var _sizes := PackedInt32Array()
var _types := PackedInt32Array()


func _init(agent: RLAgent) -> void:
	_agent = agent
	_stack = maxi(agent.stacked_observations, 1)
	for sensor in Senses.of(agent):
		var sensor_name := Senses.name_of(sensor)
		if _names.has(sensor_name) or sensor_name == OWN_NAME:
			Problem.report(agent, 'has two observations named "%s". Rename one.' % sensor_name)
		sensor.agent = agent
		_sensors.append(sensor)
		_names.append(sensor_name)
		_sources.append(Callable(sensor, &"read"))


## Takes a new observation. Returns false, after an error, if it cannot be used.
func observe(first_of_episode: bool) -> bool:
	if first_of_episode:
		_begin_episode()
	if _sizes.is_empty():
		return _observe_first()
	for i in _sources.size():
		var fresh: Variant = _sources[i].call() if _sources[i].is_valid() else null
		if not _check(i, fresh):
			return false
		if _stack == 1:
			readings[i] = fresh
		elif first_of_episode:
			readings[i] = _repeated(fresh)
		else:
			readings[i] = readings[i].slice(_sizes[i]) + fresh
	return true


## The spec's entry for each observation. Valid after the first reading.
func describe() -> Array[Dictionary]:
	var entries: Array[Dictionary] = []
	for i in _names.size():
		var dtype := "uint8" if _types[i] == TYPE_PACKED_BYTE_ARRAY else "float32"
		var shape := Array(_shapes[i]) if _shapes.has(i) else [_sizes[i]]
		shape[0] *= _stack
		entries.append({"name": _names[i], "shape": shape, "dtype": dtype})
	return entries


func _begin_episode() -> void:
	Motion.restart_around(_agent)
	for sensor: Variant in _sensors:
		if is_instance_valid(sensor):
			sensor._begin_episode()


func _observe_first() -> bool:
	var values: Array = []
	for source in _sources:
		values.append(source.call() if source.is_valid() else null)
	var own: Variant = _observe_own()
	if own != null and not _names.has(OWN_NAME):
		_names.append(OWN_NAME)
		_sources.append(_observe_own)
		values.append(own)
	if values.is_empty():
		Problem.report(_agent, "observes nothing. Add a sensor node, or override _observe().")
		return false
	for i in values.size():
		var value: Variant = values[i]
		if not (value is PackedFloat32Array or value is PackedByteArray) or value.is_empty():
			var text := 'has no numbers in observation "%s". Keep its size fixed: pad it.'
			Problem.report(_agent, text % _names[i])
			return false
		if i < _sensors.size() and not _take_shape(i, value.size()):
			return false
	for value: Variant in values:
		_sizes.append(value.size())
		_types.append(typeof(value))
		readings.append(_repeated(value))
	for i in values.size():
		if not _check(i, values[i]):
			return false
	return true


func _take_shape(index: int, size: int) -> bool:
	var shape: PackedInt32Array = _sensors[index].get_shape()
	if shape.is_empty():
		return true
	var product := 1
	for length in shape:
		product *= length
	if product != size:
		var text := "reads %d numbers, but get_shape() returns %s. Make them agree."
		Problem.report(_sensors[index], text % [size, shape])
		return false
	_shapes[index] = shape
	return true


func _check(index: int, value: Variant) -> bool:
	if typeof(value) != _types[index] or value.size() != _sizes[index]:
		var now: int = value.size() if typeof(value) == _types[index] else 0
		var words := 'changed the size of observation "%s" from %d to %d. Keep it fixed: pad it.'
		Problem.report(_agent, words % [_names[index], _sizes[index], now])
		return false
	if value is PackedByteArray:
		return true
	var floats: PackedFloat32Array = value
	var total := 0.0
	for number in floats:  # Not RLColumns.sum(): a call here would cost every agent's every step.
		total += number
	if is_finite(total):
		return true
	var at := Array(floats).map(is_finite).find(false)
	var text := 'has %s at index %d of observation "%s". Look for a division by zero.'
	Problem.report(_agent, text % [_spell(floats[at]), at, _names[index]])
	return false


func _repeated(value: Variant) -> Variant:
	var stacked: Variant = value.duplicate()
	for i in _stack - 1:
		stacked.append_array(value)
	return stacked


func _observe_own() -> Variant:
	var own: Variant = _agent._observe()
	if own == null:
		return null
	if own is PackedFloat32Array or own is PackedByteArray:
		return own.duplicate()  # The script may reuse its array while this one is still needed.
	var flat := PackedFloat32Array()
	var refused := Numbers.append(own, flat)
	if refused:
		var text := "returns a %s from _observe(). Use numbers, booleans and vectors."
		Problem.report(_agent, text % refused)
	return flat


# Another agent's character, with all its sensors, is skipped.
static func _spell(number: float) -> String:
	return "NaN" if is_nan(number) else "an infinite value"
