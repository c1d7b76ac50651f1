@tool
extends RefCounted
## Turns an ONNX graph into one generated GDScript function.
##
## Every type and shape is worked out here, at load time, so the function only does arithmetic.
## Each part uses only those listed after it:
## [br]- ops/: one file for each family of operators. An entry names the inputs and attributes that
## it accepts, and a function that checks them, finds the result's shape and calls kernels.
## [br]- kernels/: map (element-wise formulas on Vector4s, fused), move (rearranging) and dense
## (matrix products) each unroll small work and loop large work. Convolution, reduce and cell (LSTM
## and GRU) build on them. Anything else is an ordinary function on flat arrays, which an operator
## hands to Program.apply.
## [br]- codegen/: the program being written, and the forms that a tensor's values take in it.
## [br]- onnx/: reads the file into nodes and tensors.
## [br]- tensor.gd, shapes.gd, and guard.gd, which holds the limits and the first failure.
## [br]A node whose inputs are all constant is folded: it is built into a program of its own, which
## is run once. So an operator is written once, for both load time and run time.
## [br]Release builds check no index and no null, so nothing from the file is used unchecked. After
## a failure kernels do nothing and return null: chain them freely, but check before using a result.

const Body := preload("onnx/body.gd")
const Graph := preload("onnx/graph.gd")
const Guard := preload("guard.gd")
const OnnxNode := preload("onnx/graph_node.gd")
const Operation := preload("ops/operation.gd")
const Operator := preload("ops/operator.gd")
const Program := preload("codegen/program.gd")
const Tensor := preload("tensor.gd")

const _FAMILIES: Array[GDScript] = [
	preload("ops/activations.gd"),
	preload("ops/arithmetic.gd"),
	preload("ops/attention.gd"),
	preload("ops/constants.gd"),
	preload("ops/indexing.gd"),
	preload("ops/layout.gd"),
	preload("ops/linear.gd"),
	preload("ops/logic.gd"),
	preload("ops/lookups.gd"),
	preload("ops/normalization.gd"),
	preload("ops/padding.gd"),
	preload("ops/recurrent.gd"),
	preload("ops/reductions.gd"),
	preload("ops/windows.gd"),
]

## How many values each input takes, once [method compile] has succeeded.
var input_sizes: Dictionary[String, int] = {}
## How many values each output gives, likewise.
var output_sizes: Dictionary[String, int] = {}

var _graph: Graph
var _guard: Guard
var _program: Program
var _operators: Dictionary[String, Operator] = {}
var _tensors: Dictionary[String, Tensor] = {}
var _reader_counts: Dictionary[String, int] = {}


func _init(graph: Graph, guard: Guard) -> void:
	_graph = graph
	_guard = guard
	_program = Program.new(guard, graph.inputs.size())
	for family: GDScript in _FAMILIES:
		_operators.merge(family.call(&"operators"))


## Returns the object that runs the graph (see Program.finish), or null if the guard has failed.
func compile() -> RefCounted:
	if PackedVector4Array([Vector4.ZERO]).to_byte_array().size() != 16:
		_guard.refuse("this Godot is a double-precision build", "Use a standard build")
	if _guard.failed:
		return null
	for name: String in _graph.body.reads:
		_reader_counts[name] = _reader_counts.get(name, 0) + 1
	_add_inputs()
	_add_body(_graph.body)
	var outputs: Dictionary[String, Tensor] = _find_outputs()
	return null if _guard.failed else _program.finish(outputs)


func _add_body(body: Body) -> void:
	_guard.subject = ""
	_survey(body)
	for name: String in body.constants:
		_define(name, body.constants[name])
	for node: OnnxNode in body.nodes:
		if _guard.failed:
			return
		_guard.subject = node.description
		_add_node(node)
	_guard.subject = ""


# Names every missing operator at once, so that nobody has to find them one export at a time.
func _survey(body: Body) -> void:
	var missing: Dictionary[String, bool] = {}
	for node: OnnxNode in body.nodes:
		if not _operators.has(node.operator) and node.operator != "If":
			missing[node.operator] = true
	if not missing.is_empty():
		_guard.refuse(
			"it uses operators that are not supported: " + ", ".join(missing.keys()),
			"Export the network without them"
		)


func _add_inputs() -> void:
	for name: String in _graph.inputs:
		var declared: Tensor = _graph.inputs[name]
		_guard.subject = "the input '%s'" % name
		_tensors[name] = _program.input(input_sizes.size(), name, declared.type, declared.shape)
		input_sizes[name] = declared.values.size


func _add_node(node: OnnxNode) -> void:
	var inputs: Array[Tensor] = []
	for name: String in node.inputs:
		inputs.append(null if name.is_empty() else _find(name))
	var results: Array[Tensor] = (
		_take_branch(node, inputs) if node.operator == "If" else _build(node, inputs)
	)
	if results.size() < node.outputs.size():
		_guard.unsupported("having %d outputs" % node.outputs.size())
	if _guard.failed:
		return
	for index: int in node.outputs.size():
		_define(node.outputs[index], results[index])


func _build(node: OnnxNode, inputs: Array[Tensor]) -> Array[Tensor]:
	var folds: bool = Tensor.all_constant(inputs)
	var program: Program = _program.scratch() if folds else _program
	var operation: Operation = Operation.new(program, node, inputs, _graph.opset)
	var results: Array[Tensor] = _operators[node.operator].build(operation)
	if folds and not _guard.failed and not Tensor.all_constant(results):
		return _fold(program, results)
	return results


# torch writes an If for a question about a shape, which has its answer at load time.
func _take_branch(node: OnnxNode, inputs: Array[Tensor]) -> Array[Tensor]:
	var operation: Operation = Operation.new(_program, node, inputs, _graph.opset)
	if inputs.size() != 1 or inputs[0] == null or not node.attributes.is_empty():
		return operation.invalid("there is not just a condition and two branches")
	var key: String = "then_branch" if operation.single(0) != 0.0 else "else_branch"
	if not node.branches.has(key):
		return operation.invalid("the attribute '%s' is missing" % key)
	var branch: Body = node.branches[key]
	_add_body(branch)
	_guard.subject = node.description
	var results: Array[Tensor] = []
	for name: String in branch.outputs:
		results.append(_find(name))
	# The branches of another If may use the same names.
	for name: String in branch.constants:
		_tensors.erase(name)
	for inner: OnnxNode in branch.nodes:
		for name: String in inner.outputs:
			_tensors.erase(name)
	return results


func _fold(program: Program, results: Array[Tensor]) -> Array[Tensor]:
	var outputs: Dictionary[String, Tensor] = {}
	for index: int in results.size():
		outputs[str(index)] = results[index]
	var runner: RefCounted = program.finish(outputs)
	if runner == null:
		return []
	var arrays: Array[PackedFloat32Array] = runner.call(&"run", {}, [], false)
	var folded: Array[Tensor] = []
	for index: int in results.size():
		folded.append(Tensor.of_floats(arrays[index], results[index].shape, results[index].type))
	return folded


func _define(name: String, tensor: Tensor) -> void:
	if name.is_empty():
		return
	if _tensors.has(name):
		_guard.invalid("the name '%s' is used twice" % name)
	_tensors[name] = tensor
	if _reader_counts.get(name, 0) > 1:
		_program.settle(tensor.values)


func _find(name: String) -> Tensor:
	if not _tensors.has(name):
		_guard.invalid("'%s' is used before anything computes it" % name)
	return _tensors.get(name)


func _find_outputs() -> Dictionary[String, Tensor]:
	var outputs: Dictionary[String, Tensor] = {}
	if _graph.body.outputs.is_empty():
		_guard.invalid("the graph has no outputs")
	for name: String in _graph.body.outputs:
		var tensor: Tensor = _find(name)
		if tensor != null and not output_sizes.has(name):
			_guard.spend(Guard.VALUES, tensor.values.size)
			output_sizes[name] = tensor.values.size
			outputs[name] = tensor
	return outputs
