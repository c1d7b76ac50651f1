@tool
extends RefCounted
## Attention as one operator, in the form that torch writes from opset 23 on.

const Curves := preload("../kernels/curves.gd")
const Dense := preload("../kernels/dense.gd")
const Map := preload("../kernels/map.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Program := preload("../codegen/program.gd")
const Reduce := preload("../kernels/reduce.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")

const _ATTRIBUTES: Dictionary[String, int] = {
	"is_causal": TYPE_INT,
	"qk_matmul_output_mode": TYPE_INT,
	"scale": TYPE_FLOAT,
	"softcap": TYPE_FLOAT,
}
const _KEEP: String = "{a} if {b} != 0.0 else -INF"


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	return {
		"Attention": Operator.new(_attend, 3, 4, _ATTRIBUTES),
	}


static func _attend(op: Operation) -> Array[Tensor]:
	if not _check(op):
		return []
	var program: Program = op.program
	var query: Tensor = op.inputs[0]
	var keys: Tensor = Move.transpose(program, op.inputs[1], [0, 1, 3, 2])
	if keys == null:
		return []
	var scale: float = op.number("scale", 1.0 / sqrt(query.shape[3]))
	var scores: Tensor = Dense.multiply_pairs(program, query, keys)
	scores = _mask(op, Curves.apply(program, scores, "{x} * {scale}", {"scale": scale}))
	# A query that may see no key gives zeros, where Softmax would give NaN.
	var peak: Tensor = Reduce.along(program, scores, [3], Reduce.largest)
	var shares: Tensor = _map(op, "0.0 if {b} == -INF else exp({a} - {b})", scores, peak)
	var total: Tensor = Reduce.along(program, shares, [3], Reduce.sum)
	shares = _map(op, "0.0 if {b} == 0.0 else {a} / {b}", shares, total)
	return [null if shares == null else Dense.multiply_pairs(program, shares, op.inputs[2])]


static func _check(op: Operation) -> bool:
	if op.inputs.slice(4).count(null) < 3 or op.number("softcap", 0.0) != 0.0:
		op.unsupported("attention with a cache, key lengths or a soft cap")
	var query: PackedInt64Array = op.inputs[0].shape
	for index: int in 3:
		var shape: PackedInt64Array = op.inputs[index].shape
		op.check_type(index, Operation.FLOATS)
		op.program.affords(shape)
		if shape.size() != 4 or shape.slice(0, 2) != query.slice(0, 2):
			op.unsupported("attention without the same batch and head axes in each input")
	if op.guard.failed:
		return false
	return op.check_shape(1, Shapes.with_length(query, 2, op.inputs[2].shape[2]))


static func _mask(op: Operation, scores: Tensor) -> Tensor:
	if scores == null:
		return null
	var shape: PackedInt64Array = scores.shape
	var mask: Tensor = op.inputs[3]
	if mask != null:
		if mask.shape.slice(-1) != shape.slice(-1):
			op.unsupported("a mask that is shorter than the keys")
		var formula: String = _KEEP if mask.type == Tensor.Type.BOOL else "{a} + {b}"
		scores = _map(op, formula, scores, Move.broadcast(op.program, mask, shape))
	if op.integer("is_causal", 0) != 0:
		scores = _map(op, _KEEP, scores, Tensor.triangle(shape[2], shape[3], 0.0, false))
	return scores


static func _map(op: Operation, lane: String, a: Tensor, b: Tensor) -> Tensor:
	return Map.apply(op.program, Tensor.Type.FLOAT, Map.each_lane(lane), {"a": a, "b": b})
