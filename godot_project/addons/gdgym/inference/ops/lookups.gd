@tool
extends RefCounted
## Operators that take indices, which may be computed at run time.

const Guard := preload("../guard.gd")
const Map := preload("../kernels/map.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")
const Values := preload("../codegen/values.gd")


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Gather": Operator.new(_gather, 2, 0, {"axis": TYPE_INT}),
		"GatherElements": Operator.new(_gather_elements, 2, 0, {"axis": TYPE_INT}),
		"OneHot": Operator.new(_one_hot, 3, 0, {"axis": TYPE_INT}),
	}


static func _gather(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var axis: int = op.axis(op.integer("axis", 0), x.shape.size())
	var positions: PackedInt64Array = _check_indices(op, axis)
	if op.guard.failed:
		return []
	var shape: PackedInt64Array = (
		x.shape.slice(0, axis) + op.inputs[1].shape + x.shape.slice(axis + 1)
	)
	if op.inputs[1].values.is_constant:
		return [Move.take(op.program, x, axis, positions, shape)]
	var kernel: Callable = _take_slices.bind(Shapes.around(x.shape, axis))
	return [op.program.apply(kernel, op.inputs, x.type, shape)]


static func _gather_elements(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var shape: PackedInt64Array = op.inputs[1].shape
	var axis: int = op.axis(op.integer("axis", 0), x.shape.size())
	_check_indices(op, axis)
	if not op.program.affords(shape):
		return []
	var fits: bool = shape.size() == x.shape.size()
	for other: int in shape.size():
		fits = fits and (other == axis or shape[other] <= x.shape[other])
	if not fits:
		return op.invalid("indices of shape %s do not fit the input %s" % [shape, x.shape])
	var strides: PackedInt64Array = Shapes.strides(x.shape)
	var starts: PackedInt32Array = Move.offsets(shape, Shapes.with_length(strides, axis, 0), 0)
	var kernel: Callable = _take_elements.bind(starts, x.shape[axis], strides[axis])
	return [op.program.apply(kernel, op.inputs, x.type, shape)]


static func _one_hot(op: Operation) -> Array[Tensor]:
	var shape: PackedInt64Array = op.inputs[0].shape.duplicate()
	var axis: int = op.axis(op.integer("axis", -1), shape.size() + 1)
	var depth: float = op.single(1)
	if not (depth >= 1.0 and depth <= Values.MAX_EXACT):
		return op.invalid("the depth is not from 1 to %d" % Values.MAX_EXACT)
	if not op.check_shape(2, [2]) or not op.guard.spend(Guard.VALUES, int(depth)):
		return []
	shape.insert(axis, 1)
	var along: PackedInt64Array = Shapes.padded([], shape.size())
	along[axis] = int(depth)
	var operands: Dictionary[String, Tensor] = {
		"x": op.inputs[0].reshaped(shape),
		"place": Tensor.of_integers(range(int(depth)), along),
		# Older opsets do not count negative indices from the end.
		"wrap": Tensor.scalar(floorf(depth) if op.opset >= 11 else 0.0),
		"off": Move.select(op.program, op.inputs[2], 0, 0),
		"on": Move.select(op.program, op.inputs[2], 0, 1),
	}
	var formula: String = Map.each_lane("{on} if {gap} == 0.0 or {gap} == {wrap} else {off}")
	var steps: Dictionary[String, String] = {"gap": "{place} - " + Map.TRUNCATE}
	return [Map.apply(op.program, op.inputs[2].type, formula, operands, steps)]


# Returns the indices counted from the start, if they are constant.
static func _check_indices(op: Operation, axis: int) -> PackedInt64Array:
	if op.inputs[1].type not in Operation.INTEGERS:
		op.invalid("the indices are not integers")
	if op.guard.failed or not op.inputs[1].values.is_constant:
		return []
	var length: int = op.inputs[0].shape[axis]
	var positions: PackedInt64Array = op.integers(1)
	for index: int in positions.size():
		if positions[index] < -length or positions[index] >= length:
			op.invalid("index %d is outside an axis of %d" % [positions[index], length])
			return []
		positions[index] = posmod(positions[index], length)
	return positions


static func _take_slices(
	numbers: PackedFloat32Array, indices: PackedFloat32Array, split: Vector3i
) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	if not _are_within(indices, split.y):
		return result
	for block: int in split.x:
		for index: float in indices:
			var start: int = (block * split.y + posmod(int(index), split.y)) * split.z
			result.append_array(numbers.slice(start, start + split.z))
	return result


static func _take_elements(
	numbers: PackedFloat32Array,
	indices: PackedFloat32Array,
	starts: PackedInt32Array,
	length: int,
	stride: int
) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	if _are_within(indices, length):
		for place: int in starts.size():
			result.append(numbers[starts[place] + posmod(int(indices[place]), length) * stride])
	return result


static func _are_within(indices: PackedFloat32Array, length: int) -> bool:
	for index: float in indices:
		# Written so that NaN fails too.
		if not (index >= -length and index < length):
			return false
	return true
