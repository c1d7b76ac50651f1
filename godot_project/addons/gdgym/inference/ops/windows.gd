@tool
extends RefCounted
## Convolution and pooling, in one or two dimensions.

const Convolution := preload("../kernels/convolution.gd")
const Map := preload("../kernels/map.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Reduce := preload("../kernels/reduce.gd")
const Sweep := preload("../kernels/sweep.gd")
const Tensor := preload("../tensor.gd")

const _ATTRIBUTES: Dictionary[String, int] = {
	"auto_pad": TYPE_STRING,
	"dilations": TYPE_PACKED_INT64_ARRAY,
	"kernel_shape": TYPE_PACKED_INT64_ARRAY,
	"pads": TYPE_PACKED_INT64_ARRAY,
	"strides": TYPE_PACKED_INT64_ARRAY,
}
# Keeps the product of any two settings within a Vector2i.
const _MAX_SETTING: int = 1 << 14


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"AveragePool": Operator.new(_average_pool, 1, 0, _with(["ceil_mode", "count_include_pad"])),
		"Conv": Operator.new(_conv, 2, 1, _with(["group"])),
		"GlobalAveragePool": Operator.new(_global_pool.bind(Reduce.mean), 1),
		"GlobalMaxPool": Operator.new(_global_pool.bind(Reduce.largest), 1),
		"MaxPool": Operator.new(_max_pool, 1, 0, _with(["ceil_mode", "storage_order"])),
	}


static func _with(integers: PackedStringArray) -> Dictionary[String, int]:
	var attributes: Dictionary[String, int] = _ATTRIBUTES.duplicate()
	for name: String in integers:
		attributes[name] = TYPE_INT
	return attributes


static func _conv(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var weights: Tensor = op.inputs[1]
	var taps: PackedInt64Array = weights.shape.slice(2)
	var sweep: Sweep = _read_sweep(op, taps)
	if not op.check_constant([1, 2]):
		return []
	var count: int = weights.shape[0]
	var groups: int = op.integer("group", 1)
	var divides: bool = groups >= 1 and groups <= count and count % groups == 0
	if (
		not divides
		or weights.shape[1] * groups != x.shape[1]
		or op.list("kernel_shape", taps) != taps
	):
		return op.invalid("filters of shape %s do not fit the input %s" % [weights.shape, x.shape])
	var biases: PackedFloat32Array = []
	biases.resize(count)
	if op.inputs[2] != null and op.check_shape(2, [count]):
		biases = op.inputs[2].values.numbers
	return [Convolution.apply(op.program, x, sweep, weights, biases, _shape(x, count, sweep))]


static func _max_pool(op: Operation) -> Array[Tensor]:
	return [_pool(op, _read_sweep(op, op.list("kernel_shape", [])), true)]


static func _average_pool(op: Operation) -> Array[Tensor]:
	var sweep: Sweep = _read_sweep(op, op.list("kernel_shape", []))
	var sums: Tensor = _pool(op, sweep, false)
	if sums == null:
		return []
	var with_pads: bool = op.integer("count_include_pad", 0) != 0
	var columns: PackedInt32Array = _count_taps(sweep, 0, with_pads)
	var counts: PackedFloat32Array = []
	for rows: int in _count_taps(sweep, 1, with_pads):
		for count: int in columns:
			counts.append(maxi(rows * count, 1))
	var divisors: Tensor = Tensor.of_floats(counts, sums.shape.slice(2))
	return [Map.apply(op.program, sums.type, "{a} / {b}", {"a": sums, "b": divisors})]


static func _global_pool(op: Operation, function: Callable) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	return [Reduce.along(op.program, op.inputs[0], range(2, op.inputs[0].shape.size()), function)]


static func _pool(op: Operation, sweep: Sweep, largest: bool) -> Tensor:
	if op.guard.failed:
		return null
	var x: Tensor = op.inputs[0]
	var rows: int = x.shape[0] * x.shape[1] * sweep.tap_count()
	var shape: PackedInt64Array = _shape(x, x.shape[1], sweep)
	if not op.program.affords(shape) or not sweep.pay(op.guard, x.shape[0] * x.shape[1], rows):
		return null
	return op.program.apply(_combine_taps.bind(sweep, rows, largest), [x], x.type, shape)


static func _shape(x: Tensor, channels: int, sweep: Sweep) -> PackedInt64Array:
	if x.shape.size() == 3:
		return [x.shape[0], channels, sweep.places.x]
	return [x.shape[0], channels, sweep.places.y, sweep.places.x]


static func _read_sweep(op: Operation, taps: PackedInt64Array) -> Sweep:
	var lengths: PackedInt64Array = op.inputs[0].shape.slice(2)
	var rank: int = lengths.size()
	if rank != 1 and rank != 2:
		op.unsupported("a window of %d dimensions" % rank)
	if not op.check_types(Operation.FLOATS) or not op.program.affords(op.inputs[0].shape):
		return null
	var strides: PackedInt64Array = op.list("strides", [1, 1].slice(0, rank))
	var dilations: PackedInt64Array = op.list("dilations", [1, 1].slice(0, rank))
	var pads: PackedInt64Array = op.list("pads", [0, 0, 0, 0].slice(0, 2 * rank))
	_check_setting(op, "kernel_shape", taps, rank, 1)
	_check_setting(op, "strides", strides, rank, 1)
	_check_setting(op, "dilations", dilations, rank, 1)
	_check_setting(op, "pads", pads, 2 * rank, 0)
	if op.guard.failed:
		return null
	var sweep: Sweep = Sweep.new()
	for index: int in rank:
		var axis: int = rank - 1 - index
		sweep.plane[axis] = lengths[index]
		sweep.taps[axis] = taps[index]
		sweep.stride[axis] = strides[index]
		sweep.dilation[axis] = dilations[index]
		sweep.pad_before[axis] = pads[index]
		sweep.pad_after[axis] = pads[index + rank]
		_count_places(op, sweep, axis)
	return sweep


static func _check_setting(
	op: Operation, name: String, setting: PackedInt64Array, size: int, lowest: int
) -> void:
	if setting.size() != size or Array(setting).min() < lowest:
		op.invalid("'%s' is not %d numbers of at least %d" % [name, size, lowest])
	elif Array(setting).max() > _MAX_SETTING:
		op.unsupported("a number over %d in '%s'" % [_MAX_SETTING, name])


static func _count_places(op: Operation, sweep: Sweep, axis: int) -> void:
	var length: int = sweep.plane[axis]
	var stride: int = sweep.stride[axis]
	var reach: int = (sweep.taps[axis] - 1) * sweep.dilation[axis] + 1
	var mode: String = op.choice("auto_pad", ["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])
	if mode != "NOTSET":
		var wanted: int = (ceili(float(length) / stride) - 1) * stride + reach
		var total: int = 0 if mode == "VALID" else maxi(wanted - length, 0)
		sweep.pad_before[axis] = (total + int(mode == "SAME_LOWER")) >> 1
		sweep.pad_after[axis] = total - sweep.pad_before[axis]
	var room: float = length + sweep.pad_before[axis] + sweep.pad_after[axis] - reach
	var steps: int = floori(room / stride)
	if op.integer("ceil_mode", 0) != 0:
		steps = ceili(room / stride)
		# The last window may hang over the end, but may not start there.
		steps -= int(steps * stride >= length + sweep.pad_before[axis])
	if steps < 0:
		op.invalid("a window of %d does not fit an axis of %d" % [reach, length])
	sweep.places[axis] = steps + 1


# How many taps count towards the average at each place along an axis.
static func _count_taps(sweep: Sweep, axis: int, with_pads: bool) -> PackedInt32Array:
	var start: int = 0 if with_pads else sweep.pad_before[axis]
	var end: int = (
		sweep.pad_before[axis] + sweep.plane[axis] + sweep.pad_after[axis] * int(with_pads)
	)
	var counts: PackedInt32Array = []
	counts.resize(sweep.places[axis])
	for place: int in counts.size():
		for tap: int in sweep.taps[axis]:
			var position: int = place * sweep.stride[axis] + tap * sweep.dilation[axis]
			counts[place] += int(position >= start and position < end)
	return counts


static func _combine_taps(
	planes: PackedFloat32Array, sweep: Sweep, rows: int, largest: bool
) -> PackedFloat32Array:
	var unfolded: PackedVector4Array = sweep.unfold(planes, rows, -INF if largest else 0.0)
	var quads: int = sweep.quad_count()
	var span: int = quads * sweep.tap_count()
	var result: PackedVector4Array = []
	for channel: int in range(0, unfolded.size(), span):
		for start: int in range(channel, channel + quads):
			var total: Vector4 = unfolded[start]
			for index: int in range(start + quads, start + span, quads):
				total = total.max(unfolded[index]) if largest else total + unfolded[index]
			result.append(total)
	return sweep.to_planes(result)
