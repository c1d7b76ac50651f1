@tool
@icon("../icons/property_sensor.svg")
class_name RLPropertySensor
extends RLSensor
## Senses properties of a node: numbers, booleans, vectors, colours, and arrays of those.

const _Numbers := preload("numbers.gd")
const _Problem := preload("../agent/problem.gd")

## The node to read. If it is freed, the reading is all zeros.
@export var target: Node
## The properties to read, in order. [code]velocity:x[/code] reads a part of one.
@export var properties := PackedStringArray()

var _parsed := PackedStringArray()
var _paths: Array[NodePath] = []
var _size := 1


## The numbers in each of [member properties], in order.
func read() -> PackedFloat32Array:
	if properties != _parsed:
		_parsed = properties.duplicate()
		_paths.assign(Array(properties).map(func(path: String) -> NodePath: return path))
	var reading := PackedFloat32Array()
	if is_instance_valid(target):
		for path in _paths:
			var value: Variant = target.get_indexed(path)
			if value is float:
				reading.append(value)
			elif _Numbers.append(value, reading):
				_Problem.report(self, _get_problem())
				reading.clear()
				break
	if reading:
		_size = reading.size()
	else:
		reading.resize(_size)
	return reading


func _get_problem() -> String:
	if not is_instance_valid(target):
		return "has no target. Set its Target to the node to read."
	if properties.is_empty():
		return "has nothing to read. Add a name to its Properties."
	for path in properties:
		var value: Variant = target.get_indexed(path)
		if typeof(value) == TYPE_NIL and Engine.is_editor_hint() and _is_set_in_game(path):
			continue
		if typeof(value) == TYPE_NIL:
			var text := 'reads "%s", but "%s" has no such property, or it is null.'
			return text % [path, target.name]
		var refused := _Numbers.append(value, PackedFloat32Array())
		if refused:
			var text := 'reads "%s", which holds a %s. Use numbers, booleans, vectors and colours.'
			return text % [path, refused]
	return ""


# In the editor, a script's variables have no values unless they are exported.
func _is_set_in_game(path: String) -> bool:
	var script: Script = target.get_script()
	var declared: Array = script.get_script_property_list() if script else []
	return declared.any(
		func(entry: Dictionary) -> bool: return entry.name == path.get_slice(":", 0)
	)
