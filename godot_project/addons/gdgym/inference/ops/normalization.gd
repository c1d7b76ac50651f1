@tool
extends RefCounted
## Normalisation layers, in inference mode.

const Convolution := preload("../kernels/convolution.gd")
const Map := preload("../kernels/map.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Program := preload("../codegen/program.gd")
const Reduce := preload("../kernels/reduce.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	var batch: Dictionary[String, int] = {
		"epsilon": TYPE_FLOAT, "momentum": TYPE_FLOAT, "training_mode": TYPE_INT
	}
	var layer: Dictionary[String, int] = {
		"axis": TYPE_INT, "epsilon": TYPE_FLOAT, "stash_type": TYPE_INT
	}
	var group: Dictionary[String, int] = {
		"epsilon": TYPE_FLOAT, "num_groups": TYPE_INT, "stash_type": TYPE_INT
	}
	return {
		"BatchNormalization": Operator.new(_batch, 5, 0, batch),
		"GroupNormalization": Operator.new(_groups.bind(false), 3, 0, group),
		"InstanceNormalization": Operator.new(_groups.bind(true), 3, 0, {"epsilon": TYPE_FLOAT}),
		"LayerNormalization": Operator.new(_layer.bind(true), 2, 1, layer),
		"RMSNormalization": Operator.new(_layer.bind(false), 2, 0, layer),
	}


static func _batch(op: Operation) -> Array[Tensor]:
	if op.integer("training_mode", 0) != 0 or op.output_count > 1:
		return op.refuse_training()
	var shape: PackedInt64Array = _check_channels(op)
	if not op.check_constant([1, 2, 3, 4]):
		return []
	var factors: PackedFloat32Array = op.inputs[1].values.numbers.duplicate()
	var offsets: PackedFloat32Array = op.inputs[2].values.numbers.duplicate()
	for channel: int in factors.size():
		factors[channel] /= sqrt(op.inputs[4].values.numbers[channel] + op.number("epsilon", 1e-5))
		offsets[channel] -= op.inputs[3].values.numbers[channel] * factors[channel]
	var layer: Convolution = Convolution.behind(op.inputs[0])
	if layer != null:
		return [layer.scaled(op.program, factors, offsets)]
	var scale: Tensor = Tensor.of_floats(factors, shape)
	return [_rescale(op, op.inputs[0], scale, Tensor.of_floats(offsets, shape))]


static func _groups(op: Operation, one_for_each_channel: bool) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var shape: PackedInt64Array = _check_channels(op)
	if op.guard.failed:
		return []
	var groups: int = shape[0] if one_for_each_channel else op.integer("num_groups", 0)
	if groups < 1 or shape[0] % groups != 0:
		return op.invalid("%d channels do not make %d groups" % [shape[0], groups])
	@warning_ignore("integer_division")
	var rows: Tensor = x.reshaped([x.shape[0] * groups, x.values.size / (x.shape[0] * groups)])
	var standard: Tensor = _standardize(op, rows, 1, true)[0]
	if standard == null:
		return []
	var scale: Tensor = op.inputs[1].reshaped(shape)
	return [_rescale(op, standard.reshaped(x.shape), scale, op.inputs[2].reshaped(shape))]


static func _layer(op: Operation, centered: bool) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var axis: int = op.axis(op.integer("axis", -1), x.shape.size())
	op.check_types(Operation.FLOATS)
	var results: Array[Tensor] = _standardize(op, x, axis, centered)
	var scale: Tensor = Move.broadcast(op.program, op.inputs[1], x.shape)
	var bias: Tensor = op.inputs[2] if centered else null
	if bias != null:
		bias = Move.broadcast(op.program, bias, x.shape)
	results[0] = _rescale(op, results[0], scale, bias)
	return results.slice(0, 3 if centered else 1)


# Returns the standardised tensor, the mean and the inverse of the deviation.
static func _standardize(op: Operation, x: Tensor, axis: int, centered: bool) -> Array[Tensor]:
	var program: Program = op.program
	var axes: PackedInt64Array = range(axis, x.shape.size())
	var mean: Tensor = null
	if centered:
		mean = Reduce.along(program, x, axes, Reduce.mean)
		x = Map.apply(program, Tensor.Type.FLOAT, "{x} - {mean}", {"x": x, "mean": mean})
	var operands: Dictionary[String, Tensor] = {
		"variance": Reduce.along(program, x, axes, Reduce.mean_square),
		"epsilon": Tensor.scalar(op.number("epsilon", 1e-5)),
	}
	var formula: String = Map.each_lane("1.0 / sqrt({variance} + {epsilon})")
	var inverse: Tensor = Map.apply(program, Tensor.Type.FLOAT, formula, operands)
	return [_rescale(op, x, inverse, null), mean, inverse]


static func _rescale(op: Operation, x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
	if bias == null:
		return Map.apply(op.program, Tensor.Type.FLOAT, "{x} * {a}", {"x": x, "a": scale})
	var operands: Dictionary[String, Tensor] = {"x": x, "a": scale, "b": bias}
	return Map.apply(op.program, Tensor.Type.FLOAT, "{x} * {a} + {b}", operands)


# Checks that the other inputs have a number for each channel of the first. Returns the shape in
# which they broadcast to it.
static func _check_channels(op: Operation) -> PackedInt64Array:
	var lengths: PackedInt64Array = op.inputs[0].shape
	op.axis(1, lengths.size())
	if not op.check_types(Operation.FLOATS) or not op.program.affords(lengths):
		return []
	for index: int in range(1, op.inputs.size()):
		op.check_shape(index, [lengths[1]])
	return Shapes.with_length(Shapes.padded([], lengths.size() - 1), 0, lengths[1])
