@tool
extends RefCounted
## Operators that give a tensor another shape, or pass it on as it is.

const Guard := preload("../guard.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Dropout": Operator.new(_dropout, 1, 2, {"ratio": TYPE_FLOAT, "seed": TYPE_INT}),
		"Expand": Operator.new(_expand, 2),
		"Flatten": Operator.new(_flatten, 1, 0, {"axis": TYPE_INT}),
		"Identity": Operator.new(_identity, 1),
		"Reshape": Operator.new(_reshape, 2, 0, {"allowzero": TYPE_INT}),
		"Squeeze": Operator.new(_squeeze, 1, 1, {"axes": TYPE_PACKED_INT64_ARRAY}),
		"Transpose": Operator.new(_transpose, 1, 0, {"perm": TYPE_PACKED_INT64_ARRAY}),
		"Unsqueeze": Operator.new(_unsqueeze, 1, 1, {"axes": TYPE_PACKED_INT64_ARRAY}),
	}


static func _dropout(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	if op.inputs[2] != null and op.single(2) != 0.0:
		return op.refuse_training()
	if op.output_count < 2:
		return [x]
	return [x, Move.broadcast(op.program, Tensor.of_floats([1.0], [], Tensor.Type.BOOL), x.shape)]


static func _expand(op: Operation) -> Array[Tensor]:
	var wanted: PackedInt64Array = op.integers(1)
	if not op.guard.admit(wanted):
		return []
	return [Move.broadcast(op.program, op.inputs[0], Shapes.common(wanted, op.inputs[0].shape))]


static func _flatten(op: Operation) -> Array[Tensor]:
	var shape: PackedInt64Array = op.inputs[0].shape
	var axis: int = op.integer("axis", 1)
	if axis != shape.size():
		axis = op.axis(axis, shape.size())
	return _as_shape(op, [Shapes.count(shape.slice(0, axis)), Shapes.count(shape.slice(axis))])


static func _identity(op: Operation) -> Array[Tensor]:
	return [op.inputs[0]]


static func _reshape(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var shape: PackedInt64Array = op.integers(1)
	for axis: int in mini(shape.size(), x.shape.size()):
		if shape[axis] == 0 and op.integer("allowzero", 0) == 0:
			shape[axis] = x.shape[axis]
	var free_axis: int = shape.find(-1)
	if free_axis >= 0:
		shape[free_axis] = 1
		if op.guard.admit(shape):
			@warning_ignore("integer_division")
			shape[free_axis] = x.values.size / maxi(Shapes.count(shape), 1)
	return _as_shape(op, shape)


static func _squeeze(op: Operation) -> Array[Tensor]:
	var lengths: PackedInt64Array = op.inputs[0].shape
	var axes: PackedInt64Array = op.axes(op.integers(1, "axes"), lengths.size())
	var shape: PackedInt64Array = []
	for axis: int in lengths.size():
		var dropped: bool = lengths[axis] == 1 if axes.is_empty() else axis in axes
		if not dropped:
			shape.append(lengths[axis])
	return _as_shape(op, shape)


static func _transpose(op: Operation) -> Array[Tensor]:
	var rank: int = op.inputs[0].shape.size()
	var reversed: PackedInt64Array = range(rank - 1, -1, -1)
	var order: PackedInt64Array = op.axes(op.attributes.get("perm", reversed), rank)
	if op.guard.failed or order.size() != rank:
		return op.invalid("'perm' does not name every axis")
	return [Move.transpose(op.program, op.inputs[0], order)]


static func _unsqueeze(op: Operation) -> Array[Tensor]:
	var shape: PackedInt64Array = op.inputs[0].shape.duplicate()
	var listed: PackedInt64Array = op.integers(1, "axes")
	if listed.is_empty() or listed.size() > Guard.MAX_RANK:
		return op.invalid("%d axes are named" % listed.size())
	var axes: PackedInt64Array = op.axes(listed, shape.size() + listed.size())
	if op.guard.failed:
		return []
	axes.sort()
	for axis: int in axes:
		shape.insert(axis, 1)
	return _as_shape(op, shape)


static func _as_shape(op: Operation, shape: PackedInt64Array) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	if not op.guard.admit(shape):
		return []
	if Shapes.count(shape) != x.values.size:
		return op.invalid("the shape %s cannot become %s" % [x.shape, shape])
	return [x.reshaped(shape)]
