@tool
extends RefCounted
## A convolution that is not written yet, so that a batch norm and a Relu can become part of it.

const Convolution := preload("convolution.gd")
const Filters := preload("filters.gd")
const Guard := preload("../guard.gd")
const Program := preload("../codegen/program.gd")
const Sweep := preload("sweep.gd")
const Tensor := preload("../tensor.gd")

@warning_ignore_start("integer_division")

var _input: String
var _sweep: Sweep
var _groups: int
var _shape: PackedInt64Array
var _weights: PackedFloat32Array
var _biases: PackedFloat32Array
var _lowest: float = -INF


## Convolves [param x] into a result of [param shape]. The caller has checked that all sizes fit.
static func apply(
	program: Program,
	x: Tensor,
	sweep: Sweep,
	weights: Tensor,
	biases: PackedFloat32Array,
	shape: PackedInt64Array
) -> Tensor:
	var layer: Convolution = Convolution.new()
	layer._groups = x.shape[1] / weights.shape[1]
	var rows: int = Filters.padded_length(weights.shape[1] * sweep.tap_count())
	var guard: Guard = program.guard
	if not program.affords(shape):
		return null
	sweep.pay(guard, shape[0] * x.shape[1], shape[0] * layer._groups * rows)
	guard.spend(Guard.WEIGHTS, rows * shape[1] + layer._groups * Guard.OBJECT_COST)
	if guard.failed:
		return null
	guard.spend(Guard.PRODUCTS, shape[0] * shape[1] * rows * sweep.quad_count() * 4)
	guard.spend(Guard.PRODUCTS, shape[0] * layer._groups * Guard.CALL_COST)
	layer._input = program.floats(x.values)
	layer._sweep = sweep
	layer._shape = shape
	layer._weights = weights.values.numbers
	layer._biases = biases
	return layer._defer(program)


## The unwritten convolution that [param x] is the plain result of, or null.
static func behind(x: Tensor) -> Convolution:
	var layer: Convolution = x.values.pending_layer as Convolution
	return layer if layer != null and layer._shape == x.shape and layer._lowest < 0.0 else null


## The result after Relu. Only the sole reader of the plain result may ask for it.
func rectified(program: Program) -> Tensor:
	_lowest = 0.0
	return _defer(program)


## Likewise, the result with each channel times its one of [param factors], plus its offset.
func scaled(program: Program, factors: PackedFloat32Array, offsets: PackedFloat32Array) -> Tensor:
	if not program.guard.spend(Guard.VALUES, _weights.size()):
		return null
	_weights = _weights.duplicate()
	_biases = _biases.duplicate()
	var length: int = _weights.size() / factors.size()
	for channel: int in factors.size():
		var factor: float = factors[channel]
		_biases[channel] = _biases[channel] * factor + offsets[channel]
		for index: int in range(channel * length, (channel + 1) * length):
			_weights[index] *= factor
	return _defer(program)


## Adds the work to [param program], and returns the name of the floats that it gives.
func write(program: Program) -> String:
	var groups: Array[Filters] = []
	var count: int = _biases.size() / _groups
	var size: int = _weights.size() / _groups
	for group: int in _groups:
		var weights: PackedFloat32Array = _weights.slice(group * size, (group + 1) * size)
		groups.append(
			Filters.new(program, weights, _biases.slice(group * count, (group + 1) * count))
		)
	var kernel: Callable = _convolve.bind(_sweep, groups, _shape[0] * _groups, _lowest)
	return program.invoke(TYPE_PACKED_FLOAT32_ARRAY, kernel, [_input])


func _defer(program: Program) -> Tensor:
	var result: Tensor = program.result(Tensor.Type.FLOAT, _shape)
	if result != null:
		result.values.pending_layer = self
	return result


static func _convolve(
	x: PackedFloat32Array, sweep: Sweep, groups: Array[Filters], parts: int, lowest: float
) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	var size: int = x.size() / parts
	for part: int in parts:
		var filters: Filters = groups[part % groups.size()]
		var planes: PackedFloat32Array = x.slice(part * size, (part + 1) * size)
		var unfolded: PackedVector4Array = sweep.unfold(planes, filters.rows, 0.0)
		result.append_array(sweep.to_planes(filters.multiply(unfolded, sweep.quad_count(), lowest)))
	return result
