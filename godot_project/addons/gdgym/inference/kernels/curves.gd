@tool
extends RefCounted
## The curves that activations and recurrent cells share.

const Map := preload("map.gd")
const Program := preload("../codegen/program.gd")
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

# 1 - erf(|x|) = exp(-x * x) * a polynomial in 1 / (1 + p * |x|), to within 1.5e-7: formula 7.1.26
# of Abramowitz and Stegun.
const _TAIL: String = "{t} * ({a1} + {t} * ({a2} + {t} * ({a3} + {t} * ({a4} + {t} * {a5})))) * %s"
const _TAIL_STEPS: Dictionary[String, String] = {
	"u": "{x}.abs() * {scale}", "t": "{one} / ({one} + {p} * {u})", "s": "-{u} * {u}"
}
const _TAIL_TERMS: Dictionary[String, float] = {
	"one": 1.0,
	"p": 0.3275911,
	"a1": 0.254829592,
	"a2": -0.284496736,
	"a3": 1.421413741,
	"a4": -1.453152027,
	"a5": 1.061405429,
}


## Like Map.apply, for a formula of [code]{x}[/code] and some constant [param terms].
static func apply(
	program: Program,
	x: Tensor,
	formula: String,
	terms: Dictionary[String, float],
	steps: Dictionary[String, String] = {}
) -> Tensor:
	var operands: Dictionary[String, Tensor] = {"x": x}
	for name: String in terms:
		operands[name] = Tensor.scalar(terms[name])
	return Map.apply(program, Tensor.Type.FLOAT, formula, operands, steps)


## The hyperbolic tangent.
static func tanh_of(program: Program, x: Tensor) -> Tensor:
	return apply(program, x, _TANH, _TANH_TERMS, _TANH_STEPS)


## The logistic function. Going through tanh would be a little faster, but would lose the small
## values that Log needs.
static func sigmoid_of(program: Program, x: Tensor) -> Tensor:
	var formula: String = "{one} / ({one} + %s)" % Map.each_lane("exp({minus})")
	return apply(program, x, formula, {"one": 1.0}, {"minus": "-{x}"})


## Computes [param formula], where [code]{tail}[/code] is 1 - erf(|x| * [param scale]).
static func with_erf_tail(program: Program, x: Tensor, scale: float, formula: String) -> Tensor:
	var terms: Dictionary[String, float] = _TAIL_TERMS.duplicate()
	terms["scale"] = scale
	var steps: Dictionary[String, String] = _TAIL_STEPS.duplicate()
	steps["tail"] = _TAIL % Map.each_lane("exp({s})")
	return apply(program, x, formula, terms, steps)
