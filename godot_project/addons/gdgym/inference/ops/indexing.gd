@tool
extends RefCounted
## Operators that take tensors apart and put them together.

const Guard := preload("../guard.gd")
const Map := preload("../kernels/map.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")

const _SLICE_ATTRIBUTES: Dictionary[String, int] = {
	"starts": TYPE_PACKED_INT64_ARRAY,
	"ends": TYPE_PACKED_INT64_ARRAY,
	"axes": TYPE_PACKED_INT64_ARRAY,
}
const _SPLIT_ATTRIBUTES: Dictionary[String, int] = {
	"axis": TYPE_INT, "split": TYPE_PACKED_INT64_ARRAY, "num_outputs": TYPE_INT
}


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Concat": Operator.new(_concat, 1, Operator.VARIADIC, {"axis": TYPE_INT}),
		"Slice": Operator.new(_slice, 1, 4, _SLICE_ATTRIBUTES),
		"Split": Operator.new(_split, 1, 1, _SPLIT_ATTRIBUTES),
		"Trilu": Operator.new(_triangle, 1, 1, {"upper": TYPE_INT}),
	}


static func _concat(op: Operation) -> Array[Tensor]:
	if not op.attributes.has("axis"):
		return op.invalid("the attribute 'axis' is missing")
	var first: PackedInt64Array = op.inputs[0].shape
	var axis: int = op.axis(op.integer("axis", 0), first.size())
	if not op.check_types():
		return []
	var length: int = 0
	var parts: Array[Tensor] = []
	for part: Tensor in op.inputs:
		var same_rank: bool = part.shape.size() == first.size()
		if not same_rank or Shapes.with_length(part.shape, axis, first[axis]) != first:
			return op.invalid("the shapes %s and %s do not join" % [first, part.shape])
		length += part.shape[axis]
		if part.values.size > 0:
			parts.append(part)
	return [Move.join(op.program, parts, axis, Shapes.with_length(first, axis, length))]


static func _slice(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var starts: PackedInt64Array = op.integers(1, "starts")
	var ends: PackedInt64Array = op.integers(2, "ends")
	var listed: PackedInt64Array = op.integers(3, "axes")
	var steps: PackedInt64Array = op.integers(4)
	if listed.is_empty():
		listed = range(starts.size())
	if steps.is_empty():
		steps.resize(starts.size())
		steps.fill(1)
	var axes: PackedInt64Array = op.axes(listed, x.shape.size())
	var counts: Array[int] = [starts.size(), ends.size(), axes.size(), steps.size()]
	if op.guard.failed or counts.min() != counts.max() or starts.is_empty() or 0 in steps:
		return op.invalid("the starts, ends, axes and steps do not make a slice")
	var shape: PackedInt64Array = x.shape.duplicate()
	var strides: PackedInt64Array = Shapes.strides(shape)
	var offset: int = 0
	for index: int in axes.size():
		var axis: int = axes[index]
		var length: int = shape[axis]
		var step: int = clampi(steps[index], -length - 1, length + 1)
		var last: int = length if step > 0 else length - 1
		var start: int = Shapes.clamp_index(starts[index], length, 0, last)
		var end: int = Shapes.clamp_index(ends[index], length, 0 if step > 0 else -1, last)
		shape[axis] = clampi(ceili(float(end - start) / step), 0, length)
		offset += start * strides[axis]
		strides[axis] *= step
	return [Move.view(op.program, x, shape, strides, offset)]


static func _split(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var axis: int = op.axis(op.integer("axis", 0), x.shape.size())
	var lengths: PackedInt64Array = op.integers(1, "split")
	if not op.guard.spend(Guard.NODES, op.output_count):
		return []
	if op.integer("num_outputs", op.output_count) != op.output_count:
		return op.invalid("'num_outputs' is not the number of outputs")
	var total: int = x.shape[axis]
	if lengths.is_empty():
		var each: int = ceili(float(total) / maxi(op.output_count, 1))
		for index: int in op.output_count:
			lengths.append(mini(each, total - index * each))
	var results: Array[Tensor] = []
	var start: int = 0
	for length: int in lengths.slice(0, op.output_count):
		if length < 0 or length > total - start:
			break
		results.append(Move.part(op.program, x, axis, start, length))
		start += length
	if start != total or results.size() != lengths.size():
		return op.invalid("the parts do not add up to an axis of %d" % total)
	return results


static func _triangle(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	op.axis(-2, x.shape.size())
	var diagonal: float = 0.0 if op.inputs[1] == null else op.single(1)
	if not op.program.affords(x.shape):
		return []
	var upper: bool = op.integer("upper", 1) != 0
	var kept: Tensor = Tensor.triangle(x.shape[-2], x.shape[-1], diagonal, upper)
	var operands: Dictionary[String, Tensor] = {"x": x, "kept": kept}
	return [Map.apply(op.program, x.type, Map.each_lane("{x} if {kept} != 0.0 else 0.0"), operands)]
