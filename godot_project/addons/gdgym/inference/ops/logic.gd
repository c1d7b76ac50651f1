@tool
extends RefCounted
## Comparisons, and operators on the booleans that they give. A boolean is 0.0 or 1.0.

const Map := preload("../kernels/map.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Tensor := preload("../tensor.gd")


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	var signs: Dictionary[String, int] = {"detect_negative": TYPE_INT, "detect_positive": TYPE_INT}
	return {
		"And": Operator.new(_combine.bind("{a} * {b}"), 2),
		"Equal": Operator.new(_compare.bind("=="), 2),
		"Greater": Operator.new(_compare.bind(">"), 2),
		"GreaterOrEqual": Operator.new(_compare.bind(">="), 2),
		"IsInf": Operator.new(_is_inf, 1, 0, signs),
		"IsNaN": Operator.new(_test.bind("is_nan({a})"), 1),
		"Less": Operator.new(_compare.bind("<"), 2),
		"LessOrEqual": Operator.new(_compare.bind("<="), 2),
		"Not": Operator.new(_combine.bind("Vector4.ONE - {a}"), 1),
		"Or": Operator.new(_combine.bind("{a}.max({b})"), 2),
		"Where": Operator.new(_where, 3),
		"Xor": Operator.new(_combine.bind("({a} - {b}).abs()"), 2),
	}


static func _combine(op: Operation, formula: String) -> Array[Tensor]:
	op.check_types([Tensor.Type.BOOL])
	return [Map.apply(op.program, Tensor.Type.BOOL, formula, op.operands())]


static func _compare(op: Operation, relation: String) -> Array[Tensor]:
	return _test(op, "{a} %s {b}" % relation)


static func _is_inf(op: Operation) -> Array[Tensor]:
	var tests: PackedStringArray = []
	if op.integer("detect_negative", 1) != 0:
		tests.append("{a} == -INF")
	if op.integer("detect_positive", 1) != 0:
		tests.append("{a} == INF")
	return _test(op, " or ".join(tests) if tests else "false")


static func _test(op: Operation, condition: String) -> Array[Tensor]:
	op.check_types()
	var formula: String = Map.each_lane("float(%s)" % condition)
	return [Map.apply(op.program, Tensor.Type.BOOL, formula, op.operands())]


static func _where(op: Operation) -> Array[Tensor]:
	if op.inputs[0].type != Tensor.Type.BOOL or op.inputs[1].type != op.inputs[2].type:
		return op.invalid("the inputs are not a condition and two choices of one type")
	var formula: String = Map.each_lane("{b} if {a} != 0.0 else {c}")
	return [Map.apply(op.program, op.inputs[1].type, formula, op.operands())]
