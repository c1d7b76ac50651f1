@tool
extends RefCounted
## Reads the constants of an ONNX file.

enum Field { DIMS = 1, TYPE = 2, FLOATS = 4, INT32S = 5, INT64S = 7, NAME = 8, RAW = 9, PLACE = 14 }

const Guard := preload("../guard.gd")
const Message := preload("message.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")

const _WIDTHS: Dictionary[int, int] = {
	Tensor.Type.FLOAT: 4,
	Tensor.Type.UINT8: 1,
	Tensor.Type.INT32: 4,
	Tensor.Type.INT64: 8,
	Tensor.Type.BOOL: 1,
}
const _OTHER_TYPES: Dictionary[int, String] = {
	3: "int8", 4: "uint16", 5: "int16", 8: "string", 10: "float16", 11: "float64", 16: "bfloat16"
}


## Checks that ONNX element [param type] is supported. Returns whether the load may go on.
static func check_type(type: int, guard: Guard) -> bool:
	if not _WIDTHS.has(type):
		guard.refuse(
			"the element type %s is not supported" % _OTHER_TYPES.get(type, type),
			"Export the network in float32"
		)
	return not guard.failed


## Reads a TensorProto, or returns null.
static func read(message: Message, guard: Guard) -> Tensor:
	var type: int = message.integer(Field.TYPE)
	var shape: PackedInt64Array = message.integers(Field.DIMS)
	if message.integer(Field.PLACE) != 0:
		guard.refuse(
			"the weights are external data, in a separate file",
			"Export one file, with external_data=False in torch.onnx.export"
		)
	if not check_type(type, guard) or not guard.admit(shape):
		return null
	var size: int = Shapes.count(shape)
	var raw: PackedByteArray = message.data(Field.RAW)
	var is_raw: bool = message.has(Field.RAW)
	if not is_raw or raw.size() == size * _WIDTHS[type]:
		if type == Tensor.Type.FLOAT:
			var numbers: PackedFloat32Array = (
				raw.to_float32_array() if is_raw else message.floats(Field.FLOATS)
			)
			if numbers.size() == size:
				return Tensor.of_floats(numbers, shape)
		elif guard.spend(Guard.VALUES, size):
			var field: int = Field.INT64S if type == Tensor.Type.INT64 else Field.INT32S
			var integers: PackedInt64Array = (
				_widen(raw, type) if is_raw else message.integers(field)
			)
			if integers.size() == size:
				return Tensor.of_integers(integers, shape, type)
	guard.invalid("the data does not fit the shape %s" % shape)
	return null


static func _widen(raw: PackedByteArray, type: int) -> PackedInt64Array:
	if type == Tensor.Type.INT64:
		return raw.to_int64_array()
	if type == Tensor.Type.INT32:
		return PackedInt64Array(Array(raw.to_int32_array()))
	return PackedInt64Array(Array(raw))
