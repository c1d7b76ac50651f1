@tool
extends RefCounted
## Turning some axes of a tensor into one number.

const Guard := preload("../guard.gd")
const Move := preload("move.gd")
const Program := preload("../codegen/program.gd")
const Tensor := preload("../tensor.gd")


## Calls [param function] on each row of the elements along [param axes], which are valid and
## differ. The result keeps those axes, with a length of 1.
static func along(
	program: Program, x: Tensor, axes: PackedInt64Array, function: Callable
) -> Tensor:
	if program.guard.failed or not program.affords(x.shape):
		return null
	program.guard.spend(Guard.VALUES, x.values.size)
	var shape: PackedInt64Array = x.shape.duplicate()
	var kept: PackedInt64Array = []
	var reduced: PackedInt64Array = []
	var length: int = 1
	for axis: int in shape.size():
		if axis in axes:
			reduced.append(axis)
			length *= shape[axis]
			shape[axis] = 1
		else:
			kept.append(axis)
	var rows: Tensor = Move.transpose(program, x, kept + reduced)
	return program.apply(_each_row.bind(length, function), [rows], x.type, shape)


static func sum(row: PackedFloat32Array) -> float:
	var total: float = 0.0
	for number: float in row:
		total += number
	return total


static func mean(row: PackedFloat32Array) -> float:
	return sum(row) / row.size()


static func product(row: PackedFloat32Array) -> float:
	var total: float = 1.0
	for number: float in row:
		total *= number
	return total


static func largest(row: PackedFloat32Array) -> float:
	return Array(row).max()


static func smallest(row: PackedFloat32Array) -> float:
	return Array(row).min()


static func sum_of_sizes(row: PackedFloat32Array) -> float:
	var total: float = 0.0
	for number: float in row:
		total += absf(number)
	return total


static func sum_of_squares(row: PackedFloat32Array) -> float:
	var total: float = 0.0
	for number: float in row:
		total += number * number
	return total


static func mean_square(row: PackedFloat32Array) -> float:
	return sum_of_squares(row) / row.size()


static func norm(row: PackedFloat32Array) -> float:
	return sqrt(sum_of_squares(row))


static func log_sum(row: PackedFloat32Array) -> float:
	return log(sum(row))


static func log_sum_exp(row: PackedFloat32Array) -> float:
	var peak: float = largest(row)
	if is_inf(peak):
		return peak
	var total: float = 0.0
	for number: float in row:
		total += exp(number - peak)
	return peak + log(total)


static func _each_row(
	numbers: PackedFloat32Array, length: int, function: Callable
) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	for start: int in range(0, numbers.size(), length):
		result.append(function.call(numbers.slice(start, start + length)))
	return result
