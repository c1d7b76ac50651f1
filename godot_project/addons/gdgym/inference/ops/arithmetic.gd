@tool
extends RefCounted
## Element-wise arithmetic and conversion.

const Map := preload("../kernels/map.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Tensor := preload("../tensor.gd")
const TensorReader := preload("../onnx/tensor_reader.gd")

const _TRUNCATE: String = "{x}.abs().floor() * {x}.sign()"


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Abs": Operator.new(_unary.bind("{x}.abs()"), 1),
		"Add": Operator.new(_binary.bind("{a} + {b}"), 2),
		"Cast": Operator.new(_cast, 1, 0, {"to": TYPE_INT, "saturate": TYPE_INT}),
		"Clip": Operator.new(_clip, 1, 2, {"min": TYPE_FLOAT, "max": TYPE_FLOAT}),
		"Div": Operator.new(_divide, 2),
		"Exp": Operator.new(_each_lane.bind("exp"), 1),
		"Log": Operator.new(_each_lane.bind("log"), 1),
		"Mul": Operator.new(_binary.bind("{a} * {b}"), 2),
		"Neg": Operator.new(_unary.bind("-{x}"), 1),
		"Sqrt": Operator.new(_each_lane.bind("sqrt"), 1),
		"Sub": Operator.new(_binary.bind("{a} - {b}"), 2),
	}


static func _unary(op: Operation, formula: String) -> Array[Tensor]:
	op.check_types(Operation.SIGNED)
	return [Map.apply(op.program, op.inputs[0].type, formula, {"x": op.inputs[0]})]


static func _each_lane(op: Operation, function: String) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	return _unary(op, Map.each_lane(function + "({x})"))


static func _binary(op: Operation, formula: String) -> Array[Tensor]:
	op.check_types(Operation.SIGNED)
	var operands: Dictionary[String, Tensor] = {"a": op.inputs[0], "b": op.inputs[1]}
	return [Map.apply(op.program, op.inputs[0].type, formula, operands)]


static func _divide(op: Operation) -> Array[Tensor]:
	var quotient: Tensor = _binary(op, "{a} / {b}")[0]
	if op.inputs[0].type == Tensor.Type.FLOAT:
		return [quotient]
	return [Map.apply(op.program, op.inputs[0].type, _TRUNCATE, {"x": quotient})]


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
	var type: int = op.integer("to", 0)
	if not TensorReader.check_type(type, op.guard):
		return []
	if type != x.type and x.type != Tensor.Type.BOOL:
		if type == Tensor.Type.BOOL:
			return [Map.apply(op.program, type, Map.each_lane("float({x} != 0.0)"), {"x": x})]
		if type == Tensor.Type.UINT8:
			return op.unsupported("a cast to uint8")
		if x.type == Tensor.Type.FLOAT:
			return [Map.apply(op.program, type, _TRUNCATE, {"x": x})]
	if type == Tensor.Type.FLOAT and x.values.is_rounded:
		return [Tensor.of_floats(x.values.numbers, x.shape)]
	return [Tensor.new(type, x.shape, x.values)]
