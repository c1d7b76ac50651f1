@tool
extends RefCounted
## One use of an operator: what its function is given, and the checks that many of them share.
##
## A check that fails tells the guard and returns a placeholder, so test [code]guard.failed[/code]
## before using what it returned.

const Guard := preload("../guard.gd")
const OnnxNode := preload("../onnx/graph_node.gd")
const Program := preload("../codegen/program.gd")
const Tensor := preload("../tensor.gd")
const Values := preload("../codegen/values.gd")

const FLOATS: PackedInt32Array = [Tensor.Type.FLOAT]
const INTEGERS: PackedInt32Array = [Tensor.Type.INT32, Tensor.Type.INT64]
const SIGNED: PackedInt32Array = [Tensor.Type.FLOAT, Tensor.Type.INT32, Tensor.Type.INT64]

var program: Program
var guard: Guard
## An omitted optional input is null.
var inputs: Array[Tensor]
var attributes: Dictionary[String, Variant]
var output_count: int
var opset: int


func _init(target: Program, node: OnnxNode, tensors: Array[Tensor], version: int) -> void:
	program = target
	guard = target.guard
	inputs = tensors
	attributes = node.attributes
	output_count = node.outputs.size()
	opset = version


## Fails the load because the node breaks the rules of ONNX. Returns no results.
func invalid(cause: String) -> Array[Tensor]:
	guard.invalid(cause)
	return []


## Fails the load because the node uses something that this runtime lacks. Returns no results.
func unsupported(feature: String) -> Array[Tensor]:
	guard.unsupported(feature)
	return []


## Fails the load because the node is in training mode. Returns no results.
func refuse_training() -> Array[Tensor]:
	guard.refuse("training mode is not supported", "Call eval() on the network before exporting it")
	return []


## An integer attribute.
func integer(name: String, default: int) -> int:
	return attributes.get(name, default)


## A float attribute.
func number(name: String, default: float) -> float:
	return attributes.get(name, default)


## An attribute that lists integers.
func list(name: String, default: PackedInt64Array) -> PackedInt64Array:
	return attributes.get(name, default)


## A text attribute, which must be one of [param options]. The first is the default.
func choice(name: String, options: PackedStringArray) -> String:
	var chosen: String = attributes.get(name, options[0])
	if chosen not in options:
		guard.unsupported("the value '%s' of the attribute '%s'" % [chosen, name])
		return options[0]
	return chosen


## Up to three inputs, as the operands a, b and c of a formula.
func operands() -> Dictionary[String, Tensor]:
	var named: Dictionary[String, Tensor] = {}
	for index: int in inputs.size():
		named["abc"[index]] = inputs[index]
	return named


## The number in input [param index], which must be constant and hold only one.
func single(index: int) -> float:
	if inputs[index].values.size != 1:
		guard.invalid("input %d is not a single number" % index)
	return program.numbers(inputs[index].values)[0] if check_constant([index]) else 0.0


## Checks that the inputs at [param indices] are constant or omitted.
func check_constant(indices: PackedInt32Array) -> bool:
	for index: int in indices:
		if inputs[index] != null and not inputs[index].values.is_constant:
			guard.unsupported("computing input %d at run time" % index)
	return not guard.failed


## Checks that input [param index] has [param shape] or is omitted.
func check_shape(index: int, shape: PackedInt64Array) -> bool:
	if inputs[index] != null and inputs[index].shape != shape:
		guard.invalid("input %d has the shape %s, not %s" % [index, inputs[index].shape, shape])
	return not guard.failed


## Checks that all inputs have the same type, which is one of [param allowed] if any are given.
func check_types(allowed: PackedInt32Array = []) -> bool:
	for tensor: Tensor in inputs:
		if tensor != null and tensor.type != inputs[0].type:
			guard.invalid("the inputs have different types")
	return not guard.failed if allowed.is_empty() else check_type(0, allowed)


## Checks that input [param index] has one of the [param allowed] types.
func check_type(index: int, allowed: PackedInt32Array) -> bool:
	var type: int = inputs[index].type
	if type not in allowed:
		guard.unsupported("an input of type %s" % str(Tensor.Type.find_key(type)).to_lower())
	return not guard.failed


## The axis that [param index] means among [param rank] axes. Negative ones count from the end.
func axis(index: int, rank: int) -> int:
	if index < -rank or index >= rank:
		guard.invalid("axis %d does not exist in %d dimensions" % [index, rank])
		return 0
	return posmod(index, rank)


## Like [method axis] for several, which must differ.
func axes(indices: PackedInt64Array, rank: int) -> PackedInt64Array:
	var result: PackedInt64Array = []
	for index: int in indices:
		var found: int = axis(index, rank)
		if found in result:
			guard.invalid("axis %d is named twice" % index)
		if guard.failed:
			break
		result.append(found)
	return result


## The integers in input [param index], which must be constant. If it is omitted they come from
## the [param attribute] that older opsets have in its place, or there are none.
func integers(index: int, attribute: String = "") -> PackedInt64Array:
	var tensor: Tensor = inputs[index]
	if tensor == null:
		var listed: PackedInt64Array = attributes.get(attribute, PackedInt64Array())
		return listed.duplicate()
	if not tensor.values.is_constant:
		guard.unsupported("a shape or index that is computed at run time")
	elif tensor.type not in INTEGERS:
		guard.invalid("input %d does not hold integers" % index)
	if not guard.spend(Guard.VALUES, tensor.values.size):
		return []
	if not tensor.values.integers.is_empty():
		return tensor.values.integers.duplicate()
	var result: PackedInt64Array = []
	for folded: float in tensor.values.numbers:
		if not absf(folded) < Values.MAX_EXACT:
			guard.unsupported("computing with an integer beyond %d" % Values.MAX_EXACT)
			return []
		result.append(int(folded))
	return result
