@tool
@icon("../icons/model.svg")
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

const _Compiler := preload("compiler.gd")
const _Graph := preload("onnx/graph.gd")
const _Guard := preload("guard.gd")

const _NO_NAMES: Dictionary = {}
const _NO_ORDER: Array = []

# The file itself is what is stored, so that a saved or duplicated model compiles itself again. It
# has the `label`, the `bytes` or else a `problem` or `size` that kept them unread, and `imported`.
@export_storage var _file: Dictionary:
	set(file):
		_file = file
		_compile()

## What errors call the model: usually its path.
var label: String:
	get:
		return _file.get("label", "")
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
	# An export holds the imported model in place of the file.
	if (
		path.begins_with("res://")
		and not FileAccess.file_exists(path)
		and ResourceLoader.exists(path)
	):
		var imported: RLModel = load(path) as RLModel
		if imported != null:
			return imported if imported.is_loaded() else null
	return _from(_read(path))


## Like [method load_file], for a file that is in memory. Errors call it [param name].
static func load_bytes(bytes: PackedByteArray, name: String) -> RLModel:
	return _from({"label": name, "bytes": bytes.duplicate()})


## For the importer. Even a bad file gives a model, so that the scenes that use it still load.
static func import_file(path: String) -> RLModel:
	var model: RLModel = RLModel.new()
	model._file = _read(path).merged({"imported": true})
	return model


## False for a model that was imported from a bad file. An agent with one follows its heuristic.
func is_loaded() -> bool:
	return _network != null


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


static func _from(file: Dictionary) -> RLModel:
	var model: RLModel = RLModel.new()
	model._file = file
	return model if model.is_loaded() else null


static func _read(path: String) -> Dictionary:
	var file: FileAccess = FileAccess.open(path, FileAccess.READ)
	if file == null:
		return {"label": path, "problem": error_string(FileAccess.get_open_error()).to_lower()}
	if file.get_length() > _Guard.LIMITS[_Guard.BYTES]:
		return {"label": path, "size": file.get_length()}
	return {"label": path, "bytes": file.get_buffer(file.get_length())}


func _compile() -> void:
	var file: Dictionary = _file
	# Only the editor imports. A run from the project must see a file that was retrained since.
	if file.has("imported") and OS.has_feature("editor") and FileAccess.file_exists(label):
		file = _read(label)
	var guard: _Guard = _Guard.new()
	if file.has("problem"):
		guard.refuse(
			"it cannot be opened (%s)" % file.problem,
			"Check the path and, in an exported game, that the export includes the file"
		)
	guard.allows(_Guard.BYTES, file.get("size", 0))
	var graph: _Graph = _Graph.new(file.get("bytes", PackedByteArray()), guard)
	var compiler: _Compiler = _Compiler.new(graph, guard)
	_network = compiler.compile()
	if _network == null:
		guard.report(label)
		return
	input_sizes = compiler.input_sizes
	output_sizes = compiler.output_sizes
	metadata = graph.metadata


func _report_misfit(inputs: Array) -> void:
	push_error("gdgym: cannot run the model '%s': %s." % [label, _describe_misfit(inputs)])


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
		return "an index computed from the inputs is out of range. Check their values"
	return "it was given %d inputs. Pass these: %s" % [inputs.size(), ", ".join(names)]
