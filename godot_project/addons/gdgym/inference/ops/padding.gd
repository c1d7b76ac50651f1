@tool
extends RefCounted
## Operators that extend a tensor along its axes.

const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")

const _PAD_ATTRIBUTES: Dictionary[String, int] = {
	"mode": TYPE_STRING, "pads": TYPE_PACKED_INT64_ARRAY, "value": TYPE_FLOAT
}


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Pad": Operator.new(_pad, 1, 3, _PAD_ATTRIBUTES),
		"Tile": Operator.new(_tile, 2),
	}


static func _pad(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var mode: String = op.choice("mode", ["constant", "reflect", "edge", "wrap"])
	var pads: PackedInt64Array = op.integers(1, "pads")
	var axes: PackedInt64Array = range(x.shape.size())
	if op.inputs[3] != null:
		axes = op.axes(op.integers(3), x.shape.size())
	var filler: Tensor = op.inputs[2]
	if filler == null:
		filler = Tensor.of_floats([op.number("value", 0.0)], [], x.type)
	if pads.size() != 2 * axes.size() or filler.values.size != 1 or filler.type != x.type:
		return op.invalid("there are not two pads for each axis and one value to fill them")
	for index: int in axes.size():
		var before: int = pads[index]
		var after: int = pads[index + axes.size()]
		x = _extend(op, x, axes[index], before, after, mode, filler.reshaped([]))
	return [x]


static func _tile(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var repeats: PackedInt64Array = op.integers(1)
	if not op.guard.admit(repeats) or repeats.size() != x.shape.size():
		return op.invalid("there is not one repeat for each axis")
	for axis: int in repeats.size():
		x = _extend(op, x, axis, 0, op.inputs[0].shape[axis] * (repeats[axis] - 1), "wrap", null)
	return [x]


static func _extend(
	op: Operation, x: Tensor, axis: int, before: int, after: int, mode: String, filler: Tensor
) -> Tensor:
	if op.guard.failed or (before == 0 and after == 0):
		return x
	# Checked one by one, since their sum could overflow.
	op.guard.admit([absi(before)])
	op.guard.admit([absi(after)])
	var length: int = x.shape[axis]
	var shape: PackedInt64Array = Shapes.with_length(x.shape, axis, before + length + after)
	if not op.program.affords(x.shape) or not op.program.affords(shape):
		return null
	# A negative pad cuts elements off, and the other end is then extended from those that are left.
	var first: int = maxi(-before, 0)
	var left: int = length - first - maxi(-after, 0)
	if left < 1 and mode != "constant":
		op.invalid("the pads leave nothing to repeat")
		return null
	var positions: PackedInt64Array = []
	for position: int in range(-before, length + after):
		var origin: int = _origin(position - first, left, mode)
		positions.append(length if origin < 0 else first + origin)
	if mode == "constant":
		var slab: Tensor = Move.broadcast(op.program, filler, Shapes.with_length(shape, axis, 1))
		x = Move.join(op.program, [x, slab], axis, Shapes.with_length(shape, axis, length + 1))
	return Move.take(op.program, x, axis, positions, shape)


# Where the element at a position comes from. It is -1 for the filler.
static func _origin(position: int, length: int, mode: String) -> int:
	match mode:
		"edge":
			return clampi(position, 0, length - 1)
		"wrap":
			return posmod(position, length)
		"reflect":
			return int(pingpong(position, length - 1) + 0.5)
	return position if position >= 0 and position < length else -1
