@tool
extends RefCounted
## Operators whose results are always known at load time.

const Guard := preload("../guard.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")

const _CONSTANT_ATTRIBUTES: Dictionary[String, int] = {
	"value": TYPE_OBJECT,
	"value_float": TYPE_FLOAT,
	"value_floats": TYPE_PACKED_FLOAT32_ARRAY,
	"value_int": TYPE_INT,
	"value_ints": TYPE_PACKED_INT64_ARRAY,
}


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Constant": Operator.new(_constant, 0, 0, _CONSTANT_ATTRIBUTES),
		"ConstantOfShape": Operator.new(_constant_of_shape, 1, 0, {"value": TYPE_OBJECT}),
		"Range": Operator.new(_range, 3, 0, {"stash_type": TYPE_INT}),
		"Shape": Operator.new(_shape, 1, 0, {"start": TYPE_INT, "end": TYPE_INT}),
		"Size": Operator.new(_size, 1),
	}


static func _constant(op: Operation) -> Array[Tensor]:
	if op.attributes.size() != 1:
		return op.invalid("there is not exactly one value")
	var value: Variant = op.attributes.values()[0]
	match typeof(value):
		TYPE_FLOAT:
			return [Tensor.scalar(value)]
		TYPE_INT:
			return [Tensor.of_integers([value], [])]
		TYPE_PACKED_FLOAT32_ARRAY:
			return [Tensor.of_floats(value, [len(value)])]
		TYPE_PACKED_INT64_ARRAY:
			return [Tensor.of_integers(value, [len(value)])]
	return [value]


static func _constant_of_shape(op: Operation) -> Array[Tensor]:
	var value: Tensor = op.attributes.get("value", Tensor.scalar(0.0))
	if value.values.size != 1:
		return op.invalid("the value is not a single number")
	return [Move.broadcast(op.program, value.reshaped([]), op.integers(0))]


static func _shape(op: Operation) -> Array[Tensor]:
	var shape: PackedInt64Array = op.inputs[0].shape
	var start: int = Shapes.clamp_index(op.integer("start", 0), shape.size(), 0, shape.size())
	var end: int = Shapes.clamp_index(
		op.integer("end", shape.size()), shape.size(), start, shape.size()
	)
	return [Tensor.of_integers(shape.slice(start, end), [end - start])]


static func _size(op: Operation) -> Array[Tensor]:
	return [Tensor.of_integers([op.inputs[0].values.size], [])]


static func _range(op: Operation) -> Array[Tensor]:
	var start: float = op.single(0)
	var step: float = op.single(2)
	var steps: float = (op.single(1) - start) / step
	if not op.check_types(Operation.SIGNED) or not is_finite(steps):
		return op.invalid("the range has no end")
	var count: int = ceili(clampf(steps, 0.0, Guard.LIMITS[Guard.BYTES]))
	if not op.guard.spend(Guard.VALUES, count):
		return []
	var numbers: PackedFloat32Array = []
	for index: int in count:
		numbers.append(start + index * step)
	return [Tensor.of_floats(numbers, [count], op.inputs[0].type)]
