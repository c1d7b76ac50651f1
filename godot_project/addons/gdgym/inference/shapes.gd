@tool
extends RefCounted
## Arithmetic on the shapes of row-major tensors.


## How many elements a tensor of this shape has.
static func count(shape: PackedInt64Array) -> int:
	var total: int = 1
	for length: int in shape:
		total *= length
	return total


## How far apart neighbours along each axis are.
static func strides(shape: PackedInt64Array) -> PackedInt64Array:
	var result: PackedInt64Array = []
	for axis: int in shape.size():
		result.append(count(shape.slice(axis + 1)))
	return result


## The shape as three lengths: all that is before [param axis], the axis, and all that is after it.
static func around(shape: PackedInt64Array, axis: int) -> Vector3i:
	return Vector3i(count(shape.slice(0, axis)), shape[axis], count(shape.slice(axis + 1)))


## A copy of [param shape] with another [param length] along [param axis].
static func with_length(shape: PackedInt64Array, axis: int, length: int) -> PackedInt64Array:
	var result: PackedInt64Array = shape.duplicate()
	result[axis] = length
	return result


## A copy of [param shape] with ones in front, up to [param rank] dimensions.
static func padded(shape: PackedInt64Array, rank: int) -> PackedInt64Array:
	var result: PackedInt64Array = shape.duplicate()
	while result.size() < rank:
		result.insert(0, 1)
	return result


## The shape that two shapes broadcast to, if they do: check each with [method stretches].
static func common(first: PackedInt64Array, second: PackedInt64Array) -> PackedInt64Array:
	var result: PackedInt64Array = padded(first, second.size())
	var other: PackedInt64Array = padded(second, first.size())
	for axis: int in result.size():
		if result[axis] == 1:
			result[axis] = other[axis]
	return result


## Whether [param shape] broadcasts to [param target].
static func stretches(shape: PackedInt64Array, target: PackedInt64Array) -> bool:
	if shape.size() > target.size():
		return false
	var lengths: PackedInt64Array = padded(shape, target.size())
	for axis: int in target.size():
		if lengths[axis] != 1 and lengths[axis] != target[axis]:
			return false
	return true


## Limits an [param index] into [param length] elements. A negative one counts from the end.
static func clamp_index(index: int, length: int, low: int, high: int) -> int:
	return clampi(index + length if index < 0 else index, low, high)
