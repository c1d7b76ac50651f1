@tool
extends RefCounted
## Activation functions.

const Map := preload("../kernels/map.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Tensor := preload("../tensor.gd")

# tanh(x) = x * (c + the sum of a / (x * x + b)): a minimax fit on [-8.5, 8.5], beyond which tanh
# is 1 in 32 bits. Its error is under 3e-7, and it costs half as much as four calls of tanh().
const _TANH: String = (
	"{t} * ({c} + {a1} / ({s} + {b1}) + {a2} / ({s} + {b2})"
	+ " + {a3} / ({s} + {b3}) + {a4} / ({s} + {b4}))"
)
const _TANH_STEPS: Dictionary[String, String] = {"t": "{x}.clampf(-8.5, 8.5)", "s": "{t} * {t}"}
const _TANH_TERMS: Dictionary[String, float] = {
	"c": 0.017463341952275595,
	"a1": 11.823011567777463,
	"b1": 317.4573548913555,
	"a2": 3.091687260859637,
	"b2": 70.94685475768264,
	"a3": 2.0313624132782815,
	"b3": 22.288077211985623,
	"a4": 2.00002218432139,
	"b4": 2.4674114934850198,
}


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Elu": Operator.new(_elu, 1, 0, {"alpha": TYPE_FLOAT}),
		"LeakyRelu": Operator.new(_leaky_relu, 1, 0, {"alpha": TYPE_FLOAT}),
		"Relu": Operator.new(_relu, 1),
		"Sigmoid": Operator.new(_sigmoid, 1),
		"Tanh": Operator.new(_tanh, 1),
	}


static func _elu(op: Operation) -> Array[Tensor]:
	var formula: String = (
		"{x}.maxf(0.0) + {alpha} * (%s - Vector4.ONE)" % Map.each_lane("exp({low})")
	)
	return _activate(op, formula, {"alpha": op.number("alpha", 1.0)}, {"low": "{x}.minf(0.0)"})


static func _leaky_relu(op: Operation) -> Array[Tensor]:
	var formula: String = "{zero}.max({x}) + {alpha} * {zero}.min({x})"
	return _activate(op, formula, {"zero": 0.0, "alpha": op.number("alpha", 0.01)})


static func _relu(op: Operation) -> Array[Tensor]:
	return _activate(op, "{zero}.max({x})", {"zero": 0.0})


# Going through tanh would be a little faster, but would lose the small values that Log needs.
static func _sigmoid(op: Operation) -> Array[Tensor]:
	var formula: String = "{one} / ({one} + %s)" % Map.each_lane("exp({minus})")
	return _activate(op, formula, {"one": 1.0}, {"minus": "-{x}"})


static func _tanh(op: Operation) -> Array[Tensor]:
	return _activate(op, _TANH, _TANH_TERMS, _TANH_STEPS)


static func _activate(
	op: Operation,
	formula: String,
	terms: Dictionary[String, float],
	steps: Dictionary[String, String] = {}
) -> Array[Tensor]:
	op.check_types(Operation.FLOATS)
	var operands: Dictionary[String, Tensor] = {"x": op.inputs[0]}
	for name: String in terms:
		operands[name] = Tensor.scalar(terms[name])
	return [Map.apply(op.program, Tensor.Type.FLOAT, formula, operands, steps)]
