@tool
extends RefCounted
## Rearranging elements. For small tensors this only renames them, and costs nothing at run time.

const Program := preload("../codegen/program.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")


## The elements of [param tensor] that start at [param start] and lie [param strides] apart along
## the axes of [param shape]. The caller makes sure that they all exist.
static func view(
	program: Program, tensor: Tensor, shape: PackedInt64Array, strides: PackedInt64Array, start: int
) -> Tensor:
	if not program.guard.admit(shape):
		return null
	var size: int = Shapes.count(shape)
	var contiguous: bool = _is_contiguous(shape, strides)
	if contiguous and size == tensor.values.size:
		return tensor.reshaped(shape)
	# Exporters make empty lists on the way to a shape.
	if size == 0 and tensor.values.is_constant:
		return Tensor.of_floats([], shape, tensor.type)
	if not program.affords(shape):
		return null
	if contiguous and (tensor.values.is_constant or not program.unrolls(size)):
		return program.apply(_cut.bind(start, start + size), [tensor], tensor.type, shape)
	return _pick(program, tensor, offsets(shape, strides, start), shape)


## Where each element of a [method view] is.
static func offsets(
	shape: PackedInt64Array, strides: PackedInt64Array, start: int
) -> PackedInt32Array:
	var table: PackedInt32Array = [start]
	for axis: int in shape.size():
		if shape[axis] != 1:
			table = _spread(table, PackedInt64Array(range(shape[axis])), strides[axis])
	return table


## [param length] slices of [param tensor] along [param axis], from [param start] on.
static func part(program: Program, tensor: Tensor, axis: int, start: int, length: int) -> Tensor:
	if program.guard.failed:
		return null
	var strides: PackedInt64Array = Shapes.strides(tensor.shape)
	var shape: PackedInt64Array = Shapes.with_length(tensor.shape, axis, length)
	return view(program, tensor, shape, strides, start * strides[axis])


## One slice of [param tensor], without its [param axis].
static func select(program: Program, tensor: Tensor, axis: int, index: int) -> Tensor:
	var slice: Tensor = part(program, tensor, axis, index, 1)
	if slice == null:
		return null
	return slice.reshaped(slice.shape.slice(0, axis) + slice.shape.slice(axis + 1))


## Joins [param slices] of one shape along a new [param axis].
static func stack(program: Program, slices: Array[Tensor], axis: int) -> Tensor:
	if program.guard.failed:
		return null
	var shape: PackedInt64Array = slices[0].shape.duplicate()
	shape.insert(axis, 1)
	var parts: Array[Tensor] = []
	for slice: Tensor in slices:
		# The caller goes on using the slices, so no reader of the result may take over their work.
		program.settle(slice.values)
		parts.append(slice.reshaped(shape))
	return join(program, parts, axis, Shapes.with_length(shape, axis, parts.size()))


## Repeats [param tensor] to fill [param shape].
static func broadcast(program: Program, tensor: Tensor, shape: PackedInt64Array) -> Tensor:
	if not program.guard.admit(shape):
		return null
	if not Shapes.stretches(tensor.shape, shape):
		program.guard.invalid("the shape %s does not broadcast to %s" % [tensor.shape, shape])
		return null
	var lengths: PackedInt64Array = Shapes.padded(tensor.shape, shape.size())
	var strides: PackedInt64Array = Shapes.strides(lengths)
	for axis: int in lengths.size():
		if lengths[axis] == 1:
			strides[axis] = 0
	return view(program, tensor, shape, strides, 0)


## Reorders the axes: axis [code]n[/code] of the result is axis [code]order[n][/code].
static func transpose(program: Program, tensor: Tensor, order: PackedInt64Array) -> Tensor:
	var old_strides: PackedInt64Array = Shapes.strides(tensor.shape)
	var shape: PackedInt64Array = []
	var strides: PackedInt64Array = []
	for axis: int in order:
		shape.append(tensor.shape[axis])
		strides.append(old_strides[axis])
	return view(program, tensor, shape, strides, 0)


## The slices of [param tensor] at valid [param positions] along [param axis], as [param shape].
static func take(
	program: Program,
	tensor: Tensor,
	axis: int,
	positions: PackedInt64Array,
	shape: PackedInt64Array
) -> Tensor:
	if not program.affords(shape):
		return null
	var split: Vector3i = Shapes.around(tensor.shape, axis)
	var table: PackedInt32Array = _spread([0], range(split.x), split.y * split.z)
	table = _spread(_spread(table, positions, split.z), range(split.z), 1)
	return _pick(program, tensor, table, shape)


## Joins [param parts] along [param axis], into a tensor of [param shape].
static func join(
	program: Program, parts: Array[Tensor], axis: int, shape: PackedInt64Array
) -> Tensor:
	if parts.size() == 1:
		return parts[0]
	var chain: Tensor = _chain(program, parts, shape)
	if chain == null:
		return null
	var rows: int = Shapes.around(shape, axis).x
	if rows == 1:
		return chain
	var table: PackedInt32Array = []
	for row: int in rows:
		var start: int = 0
		for piece: Tensor in parts:
			var width: int = Shapes.count(piece.shape.slice(axis))
			table.append_array(_spread([start + row * width], range(width), 1))
			start += piece.values.size
	return _pick(program, chain, table, shape)


static func _is_contiguous(shape: PackedInt64Array, strides: PackedInt64Array) -> bool:
	var dense: PackedInt64Array = Shapes.strides(shape)
	for axis: int in shape.size():
		if shape[axis] != 1 and strides[axis] != dense[axis]:
			return false
	return true


static func _spread(
	starts: PackedInt32Array, positions: PackedInt64Array, stride: int
) -> PackedInt32Array:
	var table: PackedInt32Array = []
	for start: int in starts:
		for position: int in positions:
			table.append(start + position * stride)
	return table


static func _pick(
	program: Program, tensor: Tensor, table: PackedInt32Array, shape: PackedInt64Array
) -> Tensor:
	if not program.affords(shape):
		return null
	if tensor.values.is_constant or not program.unrolls(table.size()):
		return program.apply(_look_up.bind(table), [tensor], tensor.type, shape)
	var result: Tensor = program.result(tensor.type, shape)
	for index: int in table:
		result.values.lanes.append(program.lane(tensor.values, index))
	return result


static func _chain(program: Program, parts: Array[Tensor], shape: PackedInt64Array) -> Tensor:
	if not program.affords(shape):
		return null
	if Tensor.all_constant(parts) or not program.unrolls(Shapes.count(shape)):
		return program.apply(_append_all, parts, parts[0].type, shape)
	var result: Tensor = program.result(parts[0].type, shape)
	for piece: Tensor in parts:
		for index: int in piece.values.size:
			result.values.lanes.append(program.lane(piece.values, index))
	return result


static func _cut(numbers: PackedFloat32Array, start: int, end: int) -> PackedFloat32Array:
	return numbers.slice(start, end)


static func _look_up(numbers: PackedFloat32Array, table: PackedInt32Array) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	result.resize(table.size())
	for index: int in table.size():
		result[index] = numbers[table[index]]
	return result


static func _append_all(...parts: Array) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	for piece: PackedFloat32Array in parts:
		result.append_array(piece)
	return result
