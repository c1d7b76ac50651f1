@tool
class_name RLModel
extends Resource
## A neural network from an ONNX file, run in pure GDScript.
##
## The network runs one row at a time: every dynamic dimension, such as the batch, is 1. Inputs and
## outputs are flat arrays in row-major order, and integers travel as floats. A model keeps no
## state between runs, so any number of agents can share one.
## [codeblock]
## var model: RLModel = RLModel.load_file("res://policy.onnx")
## var outputs: Dictionary = model.run({"obs": PackedFloat32Array([0.5, -1.0])})
## [/codeblock]

const Compiler := preload("compiler.gd")
const Graph := preload("onnx/graph.gd")
const Guard := preload("guard.gd")

# The file itself is what is stored, so that a saved or duplicated model compiles itself again.
@export_storage var _label: String = ""
@export_storage var _bytes: PackedByteArray:
	set(bytes):
		_bytes = bytes
		_compile()

## How many values each input takes, in the file's order.
var input_sizes: Dictionary[String, int] = {}
## How many values each output gives, in the file's order.
var output_sizes: Dictionary[String, int] = {}
## The file's [code]metadata_props[/code].
var metadata: Dictionary[String, String] = {}

var _network: RefCounted
var _input_names: PackedStringArray
var _input_counts: PackedInt64Array
var _output_names: PackedStringArray


## Loads the ONNX file at [param path]. Returns [code]null[/code], after one error that says why,
## if the file is missing, damaged, too large or uses something that is not supported.
static func load_file(path: String) -> RLModel:
	var guard: Guard = Guard.new()
	var file: FileAccess = FileAccess.open(path, FileAccess.READ)
	if file == null:
		var reason: String = error_string(FileAccess.get_open_error()).to_lower()
		guard.refuse(
			"it cannot be opened (%s)" % reason,
			"Check the path and, in an exported game, that the export includes the file"
		)
	elif guard.spend(Guard.BYTES, file.get_length()):
		return load_bytes(file.get_buffer(file.get_length()), path)
	guard.report(path)
	return null


## Like [method load_file], for a file that is in memory. Errors call it [param label].
static func load_bytes(bytes: PackedByteArray, label: String) -> RLModel:
	var model: RLModel = RLModel.new()
	model._label = label
	model._bytes = bytes.duplicate()
	return model if model._network != null else null


## Runs the network. [param inputs] maps each name in [member input_sizes] to a
## [PackedFloat32Array] of that size, and the result does the same for [member output_sizes].
## A missing input or a wrong size gives one error and an empty result.
func run(inputs: Dictionary) -> Dictionary:
	var ordered: Array[PackedFloat32Array] = []
	for input_name: String in _input_names:
		var values: Variant = inputs.get(input_name)
		if values is not PackedFloat32Array:
			var found: String = "missing" if values == null else type_string(typeof(values))
			_report_run("input '%s' is %s. Pass a PackedFloat32Array" % [input_name, found])
			return {}
		ordered.append(values)
	var outputs: Dictionary = {}
	var index: int = 0
	for values: PackedFloat32Array in run_ordered(ordered):
		outputs[_output_names[index]] = values
		index += 1
	return outputs


## Like [method run], but by position, in the order of [member input_sizes] and
## [member output_sizes]. This is the faster of the two.
func run_ordered(inputs: Array[PackedFloat32Array]) -> Array[PackedFloat32Array]:
	if _network == null:
		_report_run("it holds no network. Get a model from RLModel.load_file()")
		return []
	var outputs: Array[PackedFloat32Array] = _network.call(&"run", inputs)
	if outputs.is_empty():
		_report_run(_describe_mismatch(inputs))
	return outputs


func _compile() -> void:
	var guard: Guard = Guard.new()
	var graph: Graph = Graph.new(_bytes, guard)
	var compiler: Compiler = Compiler.new(graph, guard)
	_network = compiler.compile()
	if _network == null:
		guard.report(_label)
		return
	input_sizes = compiler.input_sizes
	output_sizes = compiler.output_sizes
	metadata = graph.metadata
	_input_names = PackedStringArray(input_sizes.keys())
	_input_counts = PackedInt64Array(input_sizes.values())
	_output_names = PackedStringArray(output_sizes.keys())


func _describe_mismatch(inputs: Array[PackedFloat32Array]) -> String:
	if inputs.size() == _input_counts.size():
		for index: int in inputs.size():
			if inputs[index].size() != _input_counts[index]:
				var facts: Array = [_input_names[index], inputs[index].size(), _input_counts[index]]
				return "input '%s' has %d values. Pass %d" % facts
	return "it was given %d inputs. Pass %s" % [inputs.size(), ", ".join(_input_names)]


func _report_run(problem: String) -> void:
	push_error("gdgym: cannot run the model '%s': %s." % [_label, problem])
