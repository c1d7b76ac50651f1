@tool
extends RefCounted
## Operators that look at a whole axis at once.

const Guard := preload("../guard.gd")
const Map := preload("../kernels/map.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Program := preload("../codegen/program.gd")
const Reduce := preload("../kernels/reduce.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")

const _ARG_ATTRIBUTES: Dictionary[String, int] = {
	"axis": TYPE_INT, "keepdims": TYPE_INT, "select_last_index": TYPE_INT
}
const _REDUCE_ATTRIBUTES: Dictionary[String, int] = {
	"axes": TYPE_PACKED_INT64_ARRAY, "keepdims": TYPE_INT, "noop_with_empty_axes": TYPE_INT
}


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"ArgMax": Operator.new(_arg_max, 1, 0, _ARG_ATTRIBUTES),
		"ArgMin": Operator.new(_arg_min, 1, 0, _ARG_ATTRIBUTES),
		"LogSoftmax": Operator.new(_softmax.bind(true), 1, 0, {"axis": TYPE_INT}),
		"ReduceL1": _reduction(Reduce.sum_of_sizes, Operation.SIGNED),
		"ReduceL2": _reduction(Reduce.norm, Operation.FLOATS),
		"ReduceLogSum": _reduction(Reduce.log_sum, Operation.FLOATS),
		"ReduceLogSumExp": _reduction(Reduce.log_sum_exp, Operation.FLOATS),
		"ReduceMax": _reduction(Reduce.largest, Tensor.Type.values()),
		"ReduceMean": _reduction(Reduce.mean, Operation.FLOATS),
		"ReduceMin": _reduction(Reduce.smallest, Tensor.Type.values()),
		"ReduceProd": _reduction(Reduce.product, Operation.SIGNED),
		"ReduceSum": _reduction(Reduce.sum, Operation.SIGNED),
		"ReduceSumSquare": _reduction(Reduce.sum_of_squares, Operation.SIGNED),
		"Softmax": Operator.new(_softmax.bind(false), 1, 0, {"axis": TYPE_INT}),
	}


static func _reduction(function: Callable, types: PackedInt32Array) -> Operator:
	return Operator.new(_reduce.bind(function, types), 1, 1, _REDUCE_ATTRIBUTES)


static func _reduce(op: Operation, function: Callable, types: PackedInt32Array) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	op.check_type(0, types)
	var axes: PackedInt64Array = op.axes(op.integers(1, "axes"), x.shape.size())
	if axes.is_empty() and op.integer("noop_with_empty_axes", 0) == 0:
		axes = range(x.shape.size())
	var result: Tensor = Reduce.along(op.program, x, axes, function)
	if result == null or op.integer("keepdims", 1) != 0:
		return [result]
	var shape: PackedInt64Array = []
	for axis: int in x.shape.size():
		if axis not in axes:
			shape.append(x.shape[axis])
	return [result.reshaped(shape)]


static func _arg_min(op: Operation) -> Array[Tensor]:
	op.inputs[0] = Map.apply(op.program, Tensor.Type.FLOAT, "-{a}", op.operands())
	if op.guard.failed:
		return []
	return _arg_max(op)


static func _arg_max(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var axis: int = op.axis(op.integer("axis", 0), x.shape.size())
	if not op.program.affords(x.shape):
		return []
	op.guard.spend(Guard.VALUES, x.values.size)
	var shape: PackedInt64Array = Shapes.with_length(x.shape, axis, 1)
	if op.integer("keepdims", 1) == 0:
		shape.remove_at(axis)
	var split: Vector3i = Shapes.around(x.shape, axis)
	var last: bool = op.integer("select_last_index", 0) != 0
	if split.y == x.values.size and op.program.unrolls(split.y):
		return [_unroll_arg_max(op.program, x, shape, last)]
	var kernel: Callable = _find_largest.bind(split.y, split.z, last)
	return [op.program.apply(kernel, [x], Tensor.Type.INT64, shape)]


# Every discrete action ends in one of these, and a call would cost many times the comparisons.
static func _unroll_arg_max(
	program: Program, x: Tensor, shape: PackedInt64Array, last: bool
) -> Tensor:
	var best: String = program.source.local(TYPE_FLOAT, "0.0")
	var largest: String = program.source.local(TYPE_FLOAT, program.lane(x.values, 0))
	for index: int in range(1, x.values.size):
		var number: String = program.lane(x.values, index)
		program.source.line("if %s %s %s:" % [number, ">=" if last else ">", largest])
		program.source.line("\t%s = %s; %s = %d.0" % [largest, number, best, index])
	var result: Tensor = Tensor.new(Tensor.Type.INT64, shape)
	result.values.lanes = [best]
	return result


static func _softmax(op: Operation, logarithm: bool) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var axis: int = op.axis(op.integer("axis", -1 if op.opset >= 13 else 1), x.shape.size())
	if not op.check_types(Operation.FLOATS):
		return []
	var split: Vector3i = Shapes.around(x.shape, axis)
	# Older opsets treat everything from the axis on as one row.
	if op.opset < 13:
		split = Vector3i(split.x, split.y * split.z, 1)
	return [op.program.apply(_normalize.bind(split.y, split.z, logarithm), [x], x.type, x.shape)]


static func _find_largest(
	numbers: PackedFloat32Array, length: int, stride: int, last: bool
) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	for block: int in range(0, numbers.size(), length * stride):
		for start: int in range(block, block + stride):
			var best: int = 0
			var largest: float = numbers[start]
			for index: int in range(1, length):
				var number: float = numbers[start + index * stride]
				if number > largest or (last and number == largest):
					best = index
					largest = number
			result.append(best)
	return result


static func _normalize(
	numbers: PackedFloat32Array, length: int, stride: int, logarithm: bool
) -> PackedFloat32Array:
	var result: PackedFloat32Array = numbers.duplicate()
	var span: int = length * stride
	for block: int in range(0, numbers.size(), span):
		for start: int in range(block, block + stride):
			var largest: float = -INF
			for index: int in range(start, start + span, stride):
				largest = maxf(largest, numbers[index])
			var total: float = 0.0
			for index: int in range(start, start + span, stride):
				total += exp(numbers[index] - largest)
			var log_total: float = log(total)
			for index: int in range(start, start + span, stride):
				var log_share: float = numbers[index] - largest - log_total
				result[index] = log_share if logarithm else exp(log_share)
	return result
