@tool
extends RefCounted
## A type and a shape, both known at load time, over some values.

## The supported element types, numbered as in ONNX. All are computed as 32-bit floats.
enum Type { FLOAT = 1, UINT8 = 2, INT32 = 6, INT64 = 7, BOOL = 9 }

const Shapes := preload("shapes.gd")
const Tensor := preload("tensor.gd")
const Values := preload("codegen/values.gd")

## One of [enum Type].
var type: int
var shape: PackedInt64Array
## The elements, in row-major order. Tensors that differ only in shape or type share them.
var values: Values


func _init(element_type: int, lengths: PackedInt64Array, elements: Values = null) -> void:
	type = element_type
	shape = lengths
	values = elements if elements != null else Values.new(Shapes.count(lengths))


## A constant. [param numbers] must fill [param lengths].
static func of_floats(
	numbers: PackedFloat32Array, lengths: PackedInt64Array, element_type: int = Type.FLOAT
) -> Tensor:
	var tensor: Tensor = Tensor.new(element_type, lengths)
	tensor.values.is_constant = true
	tensor.values.numbers = numbers
	return tensor


## A constant that also remembers its exact [param integers], for use as a shape or an index.
static func of_integers(
	integers: PackedInt64Array, lengths: PackedInt64Array, element_type: int = Type.INT64
) -> Tensor:
	var tensor: Tensor = of_floats(PackedFloat32Array(Array(integers)), lengths, element_type)
	tensor.values.integers = integers
	for integer: int in integers:
		if integer > Values.MAX_EXACT or integer < -Values.MAX_EXACT:
			tensor.values.is_rounded = true
	return tensor


## A constant float with no dimensions.
static func scalar(number: float) -> Tensor:
	return of_floats([number], [])


## A matrix of booleans, true on one [param diagonal] and above it if [param upper], or else below.
static func triangle(rows: int, columns: int, diagonal: float, upper: bool) -> Tensor:
	var numbers: PackedFloat32Array = []
	for row: int in rows:
		for column: int in columns:
			numbers.append(float((column - row - diagonal) * (1 if upper else -1) >= 0.0))
	return of_floats(numbers, [rows, columns], Type.BOOL)


## Whether all of [param tensors] are known at load time. Omitted ones, which are null, count.
static func all_constant(tensors: Array[Tensor]) -> bool:
	for tensor: Tensor in tensors:
		if tensor != null and not tensor.values.is_constant:
			return false
	return true


## The same elements in another shape of the same size.
func reshaped(lengths: PackedInt64Array) -> Tensor:
	return Tensor.new(type, lengths, values)
