@tool
extends RefCounted
## The function that a graph becomes. Kernels append to it, and ask it for their operands in the
## form that suits them (see values.gd).

const Guard := preload("../guard.gd")
const Program := preload("program.gd")
const Shapes := preload("../shapes.gd")
const Source := preload("source.gd")
const Tensor := preload("../tensor.gd")
const Values := preload("values.gd")

# One function serves both ways of calling, as converting between them would cost a small policy a
# tenth of its time.
const _SIGNATURE: String = "run(named: Dictionary, ordered: Array, by_name: bool) -> Variant"
const _LANES: PackedStringArray = [".x", ".y", ".z", ".w"]
const _MAX_UNROLLED_SIZE: int = 256
# Past this much text everything is looped, which bounds the time to compile and the stack frame.
const _MAX_UNROLLED_SOURCE: int = 64_000

var guard: Guard
var source: Source = Source.new()
## Compiled helper classes and prepared weights, which kernels keep here to share.
var helpers: Dictionary = {}

var _bound: Dictionary[String, Variant] = {}
var _runs_once: bool = false
var _splats: Dictionary[int, String] = {}


func _init(load_guard: Guard, input_count: int) -> void:
	guard = load_guard
	source.line("if not by_name and ordered.size() != %d: return null" % input_count)


## Groups floats in fours, padded with zeros.
static func to_vectors(flat: PackedFloat32Array) -> PackedVector4Array:
	var bytes: PackedByteArray = flat.to_byte_array()
	bytes.resize((bytes.size() + 15) & ~15)
	return bytes.to_vector4_array()


## The first [param size] floats of [param groups].
static func to_floats(groups: PackedVector4Array, size: int) -> PackedFloat32Array:
	return groups.to_byte_array().to_float32_array().slice(0, size)


## A separate program with no inputs, for work that is done once, at load time.
func scratch() -> Program:
	var program: Program = Program.new(guard, 0)
	program.helpers = helpers
	program._runs_once = true
	return program


## Whether a result of [param shape] is within the limits. If it is not, the load fails.
func affords(shape: PackedInt64Array) -> bool:
	if guard.admit(shape) and Shapes.count(shape) == 0:
		guard.unsupported("an empty tensor, of shape %s," % shape)
	return not guard.failed and guard.allows(Guard.VALUES, Shapes.count(shape))


## Starts a tensor for a kernel to fill in. Returns null if the load has failed or now does.
func result(type: int, shape: PackedInt64Array) -> Tensor:
	if not affords(shape):
		return null
	guard.spend(Guard.VALUES, Shapes.count(shape))
	return Tensor.new(type, shape)


## The function's input number [param index], which callers know as [param key].
func input(index: int, key: String, type: int, shape: PackedInt64Array) -> Tensor:
	var tensor: Tensor = result(type, shape)
	if tensor == null:
		return null
	var given: String = source.fresh_name()
	source.line(
		"var %s: Variant = named.get(%s) if by_name else ordered[%d]" % [given, bind(key), index]
	)
	source.line("if %s is not PackedFloat32Array: return null" % given)
	tensor.values.floats = source.local(TYPE_PACKED_FLOAT32_ARRAY, given)
	source.line("if %s.size() != %d: return null" % [tensor.values.floats, tensor.values.size])
	return tensor


## Compiles the function, or returns null if the load has failed. The object's
## [code]run(named, ordered, by_name)[/code] reads one of its first two arguments, and returns fresh
## arrays for [param outputs] in the same kind of container, or null if the inputs do not fit.
func finish(outputs: Dictionary[String, Tensor]) -> RefCounted:
	var arrays: PackedStringArray = []
	var entries: PackedStringArray = []
	for key: String in outputs:
		var values: Values = outputs[key].values
		# An array that exists already may be the caller's, a constant or another output.
		var shared: bool = values.is_constant or not values.floats.is_empty()
		arrays.append(floats(values) + (".duplicate()" if shared else ""))
		entries.append("%s: %s" % [bind(key), arrays[-1]])
	source.line("if by_name: return {%s}" % ", ".join(entries))
	source.line("var outputs: Array[PackedFloat32Array] = [%s]" % ", ".join(arrays))
	source.line("return outputs")
	if guard.failed:
		return null
	var generated: GDScript = source.compile(_SIGNATURE, guard)
	if generated == null:
		return null
	var instance: RefCounted = generated.new()
	for name: String in _bound:
		instance.set(name, _bound[name])
	return instance


## Whether work on [param size] elements should be written out rather than looped.
func unrolls(size: int) -> bool:
	return not _runs_once and size <= _MAX_UNROLLED_SIZE and source.length < _MAX_UNROLLED_SOURCE


## Returns the name of a member that will hold [param value].
func bind(value: Variant) -> String:
	var name: String = source.member(typeof(value) as Variant.Type)
	_bound[name] = value
	return name


## Writes out pending work, so that several readers do not each repeat it.
func settle(values: Values) -> void:
	for expression: String in values.pending_quads:
		values.quads.append(source.local(TYPE_VECTOR4, expression))
	if not values.pending_loop.is_empty():
		values.vectors = source.array(TYPE_PACKED_VECTOR4_ARRAY, values.quad_count)
		source.line("for i: int in %d:" % values.quad_count)
		for statement: String in values.pending_loop.slice(0, -1):
			source.line("\t" + statement)
		source.line("\t%s[i] = %s" % [values.vectors, values.pending_loop[-1]])
	if values.pending_layer != null:
		values.floats = values.pending_layer.call(&"write", self)
	values.pending_layer = null
	values.pending_quads = []
	values.pending_loop = []


## The elements of a constant, for computing with.
func numbers(values: Values) -> PackedFloat32Array:
	if values.is_rounded:
		guard.unsupported("computing with an integer beyond %d" % Values.MAX_EXACT)
	return values.numbers


## A float expression for one element.
func lane(values: Values, index: int) -> String:
	settle(values)
	if values.is_constant:
		return bind(numbers(values)[index])
	if not values.quads.is_empty():
		return values.quads[index >> 2] + _LANES[index & 3]
	if not values.lanes.is_empty():
		return values.lanes[index]
	if not values.floats.is_empty():
		return "%s[%d]" % [values.floats, index]
	return "%s[%d]%s" % [values.vectors, index >> 2, _LANES[index & 3]]


## The name of a Vector4 that has the only element of [param values] in every lane.
func splat(values: Values) -> String:
	if not values.is_constant:
		return source.local(TYPE_VECTOR4, "Vector4.ONE * " + lane(values, 0))
	var bits: int = numbers(values).to_byte_array().decode_u32(0)
	if not _splats.has(bits):
		_splats[bits] = bind(Vector4.ONE * values.numbers[0])
	return _splats[bits]


## The name of a Vector4 for each group of four elements.
func quads(values: Values) -> PackedStringArray:
	settle(values)
	var names: PackedStringArray = []
	if values.is_constant:
		for group: Vector4 in to_vectors(numbers(values)):
			names.append(bind(group))
		return names
	if values.quads.is_empty():
		for index: int in values.quad_count:
			names.append(_assemble_quad(values, index))
		values.quads = names
	return values.quads.duplicate()


## The name of a PackedVector4Array of the elements.
func vectors(values: Values) -> String:
	settle(values)
	if values.is_constant:
		return bind(to_vectors(numbers(values)))
	if not values.vectors.is_empty():
		return values.vectors
	if values.quads.is_empty() and values.lanes.is_empty():
		values.vectors = invoke(TYPE_PACKED_VECTOR4_ARRAY, to_vectors, [values.floats])
	else:
		values.vectors = _fill(TYPE_PACKED_VECTOR4_ARRAY, quads(values))
	return values.vectors


## The name of a PackedFloat32Array of the elements.
func floats(values: Values) -> String:
	settle(values)
	if values.is_constant:
		return bind(numbers(values))
	if not values.floats.is_empty():
		return values.floats
	if values.vectors.is_empty() and values.size <= 16:
		var elements: PackedStringArray = []
		for index: int in values.size:
			elements.append(lane(values, index))
		values.floats = _fill(TYPE_PACKED_FLOAT32_ARRAY, elements)
	else:
		var arguments: PackedStringArray = [vectors(values), str(values.size)]
		values.floats = invoke(TYPE_PACKED_FLOAT32_ARRAY, to_floats, arguments)
	return values.floats


## Adds a call of [param function], and returns the name of its result.
func invoke(type: Variant.Type, function: Callable, arguments: PackedStringArray) -> String:
	return source.local(type, "%s.call(%s)" % [bind(function), ", ".join(arguments)])


## Computes a tensor with an ordinary static [param function], which takes a PackedFloat32Array for
## each of [param operands] and returns a new one. On constants it is called at once.
## At run time it may return an empty array, to say that an index is out of range and end the run.
func apply(
	function: Callable, operands: Array[Tensor], type: int, shape: PackedInt64Array
) -> Tensor:
	var tensor: Tensor = result(type, shape)
	if tensor == null:
		return null
	if Tensor.all_constant(operands):
		var arrays: Array = []
		for operand: Tensor in operands:
			arrays.append(numbers(operand.values))
		if guard.failed:
			return null
		return Tensor.of_floats(function.callv(arrays), shape, type)
	var arguments: PackedStringArray = []
	for operand: Tensor in operands:
		arguments.append(floats(operand.values))
	tensor.values.floats = invoke(TYPE_PACKED_FLOAT32_ARRAY, function, arguments)
	source.line("if %s.is_empty(): return null" % tensor.values.floats)
	return tensor


func _assemble_quad(values: Values, index: int) -> String:
	if not values.vectors.is_empty():
		return source.local(TYPE_VECTOR4, "%s[%d]" % [values.vectors, index])
	var elements: PackedStringArray = ["0.0", "0.0", "0.0", "0.0"]
	# A slice or a join often leaves a group of four as it was, and then it needs no copy.
	var origin: String = ""
	var intact: bool = true
	for offset: int in mini(4, values.size - index * 4):
		elements[offset] = lane(values, index * 4 + offset)
		origin = elements[0].get_slice(".", 0)
		intact = intact and elements[offset] == origin + _LANES[offset]
	return origin if intact else source.local(TYPE_VECTOR4, "Vector4(%s)" % ", ".join(elements))


func _fill(type: Variant.Type, elements: PackedStringArray) -> String:
	var name: String = source.array(type, elements.size())
	for index: int in elements.size():
		source.line("%s[%d] = %s" % [name, index, elements[index]])
	return name
