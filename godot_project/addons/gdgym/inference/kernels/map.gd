@tool
extends RefCounted
## Element-wise work, four elements at a time, fused with the work that feeds it.

const Move := preload("move.gd")
const Program := preload("../codegen/program.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")
const Values := preload("../codegen/values.gd")

## The formula that rounds [code]{x}[/code] towards zero.
const TRUNCATE: String = "{x}.abs().floor() * {x}.sign()"

# The script compiler recurses on expressions, so a chain of fused work has to end somewhere.
const _MAX_FUSED_LENGTH: int = 1000


## Computes [param formula], a Vector4 expression in which [code]{name}[/code] stands for one of
## [param operands] or [param steps]. Steps are formulas too, computed first and in order.
## The operands are broadcast together.
static func apply(
	program: Program,
	type: int,
	formula: String,
	operands: Dictionary[String, Tensor],
	steps: Dictionary[String, String] = {}
) -> Tensor:
	if program.guard.failed:
		return null
	var shape: PackedInt64Array = []
	for operand: Tensor in operands.values():
		shape = Shapes.common(shape, operand.shape)
	var result: Tensor = program.result(type, shape)
	if result == null:
		return null
	var whole_text: String = formula + "".join(PackedStringArray(steps.values()))
	var splats: Dictionary[String, String] = {}
	var varying: Dictionary[String, Values] = {}
	for name: String in operands:
		var values: Values = operands[name].values
		if values.size == 1 and (values.is_constant or result.values.size > 1):
			splats[name] = program.splat(values)
			continue
		var stretched: Tensor = Move.broadcast(program, operands[name], shape)
		if stretched == null:
			return null
		varying[name] = stretched.values
		if whole_text.count("{%s}" % name) > 1 or not _can_fuse(stretched.values):
			program.settle(stretched.values)
		stretched.values.is_fused = true
	if program.unrolls(result.values.size):
		_unroll(program, result.values, formula, steps, splats, varying)
	else:
		_loop(program, result.values, formula, steps, splats, varying)
	return result


## The formula that applies a float [param expression] to each lane of the terms in it, for
## functions that Vector4 lacks.
static func each_lane(expression: String) -> String:
	var lanes: PackedStringArray = []
	for lane: String in "xyzw":
		lanes.append(expression.replace("}", "}." + lane))
	return "Vector4(%s)" % ", ".join(lanes)


static func _can_fuse(values: Values) -> bool:
	var text: String = "".join(values.pending_quads.slice(0, 1) + values.pending_loop)
	return not values.is_fused and text.length() <= _MAX_FUSED_LENGTH


static func _unroll(
	program: Program,
	result: Values,
	formula: String,
	steps: Dictionary[String, String],
	terms: Dictionary[String, String],
	varying: Dictionary[String, Values]
) -> void:
	var quads: Dictionary[String, PackedStringArray] = {}
	for name: String in varying:
		var pending: PackedStringArray = varying[name].pending_quads
		quads[name] = program.quads(varying[name]) if pending.is_empty() else pending
	var groups: Array[Dictionary] = []
	for index: int in result.quad_count:
		groups.append(terms.duplicate())
		for name: String in quads:
			groups[index][name] = quads[name][index]
	# Step by step rather than group by group, so that no statement waits for the one before it.
	for name: String in steps:
		for group: Dictionary in groups:
			group[name] = program.source.local(TYPE_VECTOR4, steps[name].format(group))
	for group: Dictionary in groups:
		result.pending_quads.append("(%s)" % formula.format(group))


static func _loop(
	program: Program,
	result: Values,
	formula: String,
	steps: Dictionary[String, String],
	terms: Dictionary[String, String],
	varying: Dictionary[String, Values]
) -> void:
	for name: String in varying:
		var pending: PackedStringArray = varying[name].pending_loop
		if pending.is_empty():
			terms[name] = program.vectors(varying[name]) + "[i]"
		else:
			result.pending_loop.append_array(pending.slice(0, -1))
			terms[name] = pending[-1]
	for name: String in steps:
		var expression: String = steps[name].format(terms)
		terms[name] = program.source.fresh_name()
		result.pending_loop.append("var %s: Vector4 = %s" % [terms[name], expression])
	result.pending_loop.append("(%s)" % formula.format(terms))
