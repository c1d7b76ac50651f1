@tool
extends RefCounted
## Element-wise arithmetic and conversion.

const Curves := preload("../kernels/curves.gd")
const Guard := preload("../guard.gd")
const Map := preload("../kernels/map.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Tensor := preload("../tensor.gd")
const TensorReader := preload("../onnx/tensor_reader.gd")

const _CAST_ATTRIBUTES: Dictionary[String, int] = {
	"to": TYPE_INT, "saturate": TYPE_INT, "round_mode": TYPE_STRING
}
# Of one lane. The engine rounds halves away from zero, and ONNX rounds them to even.
const _ROUND: String = "2.0 * roundf({x} / 2.0) if absf(fmod({x}, 1.0)) == 0.5 else roundf({x})"


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Abs": Operator.new(_unary.bind("{x}.abs()"), 1),
		"Add": Operator.new(_binary.bind("{a} + {b}"), 2),
		"Atan": Operator.new(_each_lane.bind("atan({x})"), 1),
		"Cast": Operator.new(_cast, 1, 0, _CAST_ATTRIBUTES),
		"CastLike": Operator.new(_cast, 2, 0, {"saturate": TYPE_INT, "round_mode": TYPE_STRING}),
		"Ceil": Operator.new(_unary.bind("{x}.ceil()"), 1),
		"Clip": Operator.new(_clip, 1, 2, {"min": TYPE_FLOAT, "max": TYPE_FLOAT}),
		"Cos": Operator.new(_each_lane.bind("cos({x})"), 1),
		"Div": Operator.new(_divide, 2),
		"Exp": Operator.new(_each_lane.bind("exp({x})"), 1),
		"Floor": Operator.new(_unary.bind("{x}.floor()"), 1),
		"Log": Operator.new(_each_lane.bind("log({x})"), 1),
		"Max": Operator.new(_chain.bind("{a}.max({b})"), 1, Operator.VARIADIC),
		"Mean": Operator.new(_mean, 1, Operator.VARIADIC),
		"Min": Operator.new(_chain.bind("{a}.min({b})"), 1, Operator.VARIADIC),
		"Mod": Operator.new(_remainder, 2, 0, {"fmod": TYPE_INT}),
		"Mul": Operator.new(_binary.bind("{a} * {b}"), 2),
		"Neg": Operator.new(_unary.bind("-{x}"), 1),
		"Pow": Operator.new(_power, 2),
		"Reciprocal": Operator.new(_each_lane.bind("1.0 / {x}"), 1),
		"Round": Operator.new(_each_lane.bind(_ROUND), 1),
		"Sign": Operator.new(_unary.bind("{x}.sign()"), 1),
		"Sin": Operator.new(_each_lane.bind("sin({x})"), 1),
		"Sqrt": Operator.new(_each_lane.bind("sqrt({x})"), 1),
		"Sub": Operator.new(_binary.bind("{a} - {b}"), 2),
		"Sum": Operator.new(_chain.bind("{a} + {b}"), 1, Operator.VARIADIC),
		"Tan": Operator.new(_each_lane.bind("tan({x})"), 1),
	}


static func _unary(op: Operation, formula: String) -> Array[Tensor]:
	op.check_types(Operation.SIGNED)
	return [Map.apply(op.program, op.inputs[0].type, formula, {"x": op.inputs[0]})]


static func _each_lane(op: Operation, expression: String) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	return _unary(op, Map.each_lane(expression))


static func _binary(op: Operation, formula: String) -> Array[Tensor]:
	op.check_types(Operation.SIGNED)
	return [Map.apply(op.program, op.inputs[0].type, formula, op.operands())]


static func _chain(op: Operation, formula: String) -> Array[Tensor]:
	op.check_types(Operation.SIGNED)
	op.guard.spend(Guard.NODES, op.inputs.size() - 1)
	var total: Tensor = op.inputs[0]
	for next: Tensor in op.inputs.slice(1):
		total = Map.apply(op.program, next.type, formula, {"a": total, "b": next})
	return [total]


static func _mean(op: Operation) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	var sum: Tensor = _chain(op, "{a} + {b}")[0]
	return [Curves.apply(op.program, sum, "{x} / {count}", {"count": float(op.inputs.size())})]


static func _divide(op: Operation) -> Array[Tensor]:
	return _keep_whole(op, _binary(op, "{a} / {b}")[0])


static func _remainder(op: Operation) -> Array[Tensor]:
	if op.integer("fmod", 0) != 0:
		return _binary(op, Map.each_lane("fmod({a}, {b})"))
	return _binary(op, Map.each_lane("fposmod({a}, {b})"))


static func _power(op: Operation) -> Array[Tensor]:
	op.check_type(0, Operation.SIGNED)
	var formula: String = Map.each_lane("pow({a}, {b})")
	return _keep_whole(op, Map.apply(op.program, op.inputs[0].type, formula, op.operands()))


static func _keep_whole(op: Operation, result: Tensor) -> Array[Tensor]:
	if op.inputs[0].type == Tensor.Type.FLOAT:
		return [result]
	return [Map.apply(op.program, op.inputs[0].type, Map.TRUNCATE, {"x": result})]


static func _clip(op: Operation) -> Array[Tensor]:
	op.check_types()
	var operands: Dictionary[String, Tensor] = {"x": op.inputs[0]}
	var formula: String = "{x}"
	for index: int in 2:
		var name: String = ["min", "max"][index]
		var bound: Tensor = op.inputs[index + 1]
		if op.attributes.has(name):
			bound = Tensor.scalar(op.number(name, 0.0))
		if bound == null:
			continue
		if bound.values.size != 1:
			return op.invalid("'%s' is not a single number" % name)
		operands[name] = bound.reshaped([])
		# With the bound on the left, a NaN stays a NaN.
		formula = ["{min}.max(%s)", "{max}.min(%s)"][index] % formula
	return [Map.apply(op.program, op.inputs[0].type, formula, operands)]


static func _cast(op: Operation) -> Array[Tensor]:
	var x: Tensor = op.inputs[0]
	var type: int = op.inputs[1].type if op.inputs.size() == 2 else op.integer("to", 0)
	if not TensorReader.check_type(type, op.guard):
		return []
	if type != x.type and x.type != Tensor.Type.BOOL:
		if type == Tensor.Type.BOOL:
			return [Map.apply(op.program, type, Map.each_lane("float({x} != 0.0)"), {"x": x})]
		if type == Tensor.Type.UINT8:
			return op.unsupported("a cast to uint8")
		if x.type == Tensor.Type.FLOAT:
			return [Map.apply(op.program, type, Map.TRUNCATE, {"x": x})]
	if type == Tensor.Type.FLOAT and x.values.is_rounded:
		return [Tensor.of_floats(x.values.numbers, x.shape)]
	return [Tensor.new(type, x.shape, x.values)]
