@tool
extends RefCounted
## Activation functions.

const Convolution := preload("../kernels/convolution.gd")
const Curves := preload("../kernels/curves.gd")
const Map := preload("../kernels/map.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Tensor := preload("../tensor.gd")

const _HARD_SIGMOID: String = "{one}.min({zero}.max({x} * {alpha} + {beta}))"
# Of one lane, in a form that cannot overflow.
const _SOFTPLUS: String = "maxf({x}, 0.0) + log(1.0 + exp(-absf({x})))"


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	var below: String = "(%s - Vector4.ONE)" % Map.each_lane("exp(minf({x}, 0.0))")
	var elu: String = "{zero}.max({x}) + {alpha} * " + below
	var selu: Dictionary[String, float] = {"alpha": 1.67326319, "gamma": 1.05070102}
	var celu: String = "{x} if {x} > 0.0 else {alpha} * (exp({x} / {alpha}) - 1.0)"
	var swish: String = "{x} / (1.0 + exp(-{alpha} * {x}))"
	return {
		"Celu": _curve(Map.each_lane(celu), {"alpha": 1.0}),
		"Elu": _curve(elu, {"alpha": 1.0}),
		"Erf": Operator.new(_erf, 1),
		"Gelu": Operator.new(_gelu, 1, 0, {"approximate": TYPE_STRING}),
		"HardSigmoid": _curve(_HARD_SIGMOID, {"alpha": 0.2, "beta": 0.5}),
		"HardSwish": _curve("{x} * ({x} / 6.0 + {one} * 0.5).clampf(0.0, 1.0)"),
		"LeakyRelu": _curve("{zero}.max({x}) + {alpha} * {zero}.min({x})", {"alpha": 0.01}),
		"Mish": _curve(Map.each_lane("{x} * tanh(%s)" % _SOFTPLUS)),
		"PRelu": Operator.new(_p_relu, 2),
		"Relu": Operator.new(_relu, 1),
		"Selu": _curve("{gamma} * (%s)" % elu, selu),
		"Sigmoid": Operator.new(_shared.bind(Curves.sigmoid_of), 1),
		"Softplus": _curve(Map.each_lane(_SOFTPLUS)),
		"Softsign": _curve("{x} / ({one} + {x}.abs())"),
		"Swish": _curve(Map.each_lane(swish), {"alpha": 1.0}),
		"Tanh": Operator.new(_shared.bind(Curves.tanh_of), 1),
		"ThresholdedRelu": _curve(Map.each_lane("{x} if {x} > {alpha} else 0.0"), {"alpha": 1.0}),
	}


# The entry for a formula of {x}, {zero}, {one} and float attributes with these defaults.
static func _curve(formula: String, defaults: Dictionary[String, float] = {}) -> Operator:
	var attributes: Dictionary[String, int] = {}
	for name: String in defaults:
		attributes[name] = TYPE_FLOAT
	return Operator.new(_activate.bind(formula, defaults), 1, 0, attributes)


static func _activate(
	op: Operation, formula: String, defaults: Dictionary[String, float]
) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	var terms: Dictionary[String, float] = {"zero": 0.0, "one": 1.0}
	for name: String in defaults:
		terms[name] = op.number(name, defaults[name])
	return [Curves.apply(op.program, op.inputs[0], formula, terms)]


static func _shared(op: Operation, curve: Callable) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	return [curve.call(op.program, op.inputs[0])]


static func _relu(op: Operation) -> Array[Tensor]:
	var layer: Convolution = Convolution.behind(op.inputs[0])
	if layer != null:
		return [layer.rectified(op.program)]
	return _activate(op, "{zero}.max({x})", {})


static func _p_relu(op: Operation) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	var operands: Dictionary[String, Tensor] = {
		"x": op.inputs[0],
		"slope": Move.broadcast(op.program, op.inputs[1], op.inputs[0].shape),
		"zero": Tensor.scalar(0.0),
	}
	var formula: String = "{zero}.max({x}) + {slope} * {zero}.min({x})"
	return [Map.apply(op.program, Tensor.Type.FLOAT, formula, operands)]


static func _erf(op: Operation) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	return [Curves.with_erf_tail(op.program, op.inputs[0], 1.0, "{x}.sign() * ({one} - {tail})")]


static func _gelu(op: Operation) -> Array[Tensor]:
	if op.choice("approximate", ["none", "tanh"]) == "tanh":
		var inner: String = "sqrt(2.0 / PI) * ({x} + 0.044715 * {x} * {x} * {x})"
		return _activate(op, Map.each_lane("0.5 * {x} * (1.0 + tanh(%s))" % inner), {})
	op.check_types(Operation.FLOATS)
	var formula: String = "{x}.maxf(0.0) - {x}.abs() * {tail} * 0.5"
	return [Curves.with_erf_tail(op.program, op.inputs[0], sqrt(0.5), formula)]
