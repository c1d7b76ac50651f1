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

const _NO_NAMES: Dictionary = {}
const _NO_ORDER: Array = []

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
	if _network != null:
		var outputs: Variant = _network.call(&"run", inputs, _NO_ORDER, true)
		if outputs != null:
			return outputs
	var ordered: Array = []
	for key: String in input_sizes:
		ordered.append(inputs.get(key))
	_report_misfit(ordered)
	return {}


## Like [method run], but by position, in the order of [member input_sizes] and
## [member output_sizes].
func run_ordered(inputs: Array[PackedFloat32Array]) -> Array[PackedFloat32Array]:
	if _network != null:
		var outputs: Variant = _network.call(&"run", _NO_NAMES, inputs, false)
		if outputs != null:
			return outputs
	_report_misfit(inputs)
	return []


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


func _report_misfit(inputs: Array) -> void:
	push_error("gdgym: cannot run the model '%s': %s." % [_label, _describe_misfit(inputs)])


func _describe_misfit(inputs: Array) -> String:
	if _network == null:
		return "it holds no network. Get a model from RLModel.load_file()"
	var names: Array[String] = input_sizes.keys()
	if inputs.size() == names.size():
		for index: int in names.size():
			var given: Variant = inputs[index]
			var size: int = input_sizes[names[index]]
			var found: String = "is missing"
			if given is PackedFloat32Array:
				if len(given) == size:
					continue
				found = "has %d values" % len(given)
			elif given != null:
				found = "is of type " + type_string(typeof(given))
			var facts: Array = [names[index], found, size]
			return "the input '%s' %s. Pass a PackedFloat32Array of %d values" % facts
	return "it was given %d inputs. Pass these: %s" % [inputs.size(), ", ".join(names)]
