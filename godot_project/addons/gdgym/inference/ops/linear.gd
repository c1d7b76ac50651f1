@tool
extends RefCounted
## Matrix products with constant weights.

const Dense := preload("../kernels/dense.gd")
const Map := preload("../kernels/map.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Tensor := preload("../tensor.gd")


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	var gemm_attributes: Dictionary[String, int] = {
		"alpha": TYPE_FLOAT, "beta": TYPE_FLOAT, "transA": TYPE_INT, "transB": TYPE_INT
	}
	return {
		"Gemm": Operator.new(_gemm, 2, 1, gemm_attributes),
		"MatMul": Operator.new(_mat_mul, 2),
	}


static func _gemm(op: Operation) -> Array[Tensor]:
	var rows: Tensor = op.inputs[0]
	if rows.shape.size() != 2 or op.inputs[1].shape.size() != 2:
		return op.invalid("the inputs are not matrices")
	if not _check_weights(op):
		return []
	if op.integer("transA", 0) != 0:
		rows = Move.transpose(op.program, rows, [1, 0])
	var product: Tensor = Dense.multiply(
		op.program, rows, op.inputs[1], op.integer("transB", 0) != 0
	)
	product = _scale(op, product, op.number("alpha", 1.0))
	if product == null or op.inputs[2] == null:
		return [product]
	var bias: Tensor = Move.broadcast(op.program, op.inputs[2], product.shape)
	bias = _scale(op, bias, op.number("beta", 1.0))
	return [Map.apply(op.program, Tensor.Type.FLOAT, "{a} + {b}", {"a": product, "b": bias})]


static func _mat_mul(op: Operation) -> Array[Tensor]:
	var rows: Tensor = op.inputs[0]
	var weights: Tensor = op.inputs[1]
	if rows.shape.is_empty() or weights.shape.is_empty():
		return op.invalid("an input has no dimensions")
	if weights.shape.size() > 2:
		return op.unsupported("a second input of more than two dimensions")
	if not _check_weights(op):
		return []
	if weights.shape.size() == 2:
		return [Dense.multiply(op.program, rows, weights, false)]
	var column: Tensor = Dense.multiply(
		op.program, rows, weights.reshaped([1, weights.shape[0]]), true
	)
	return [null if column == null else column.reshaped(rows.shape.slice(0, -1))]


static func _check_weights(op: Operation) -> bool:
	if not op.inputs[1].values.is_constant:
		op.unsupported("a second input that is computed at run time")
	return op.check_types(Operation.FLOATS)


static func _scale(op: Operation, tensor: Tensor, factor: float) -> Tensor:
	if factor == 1.0:
		return tensor
	var operands: Dictionary[String, Tensor] = {"a": tensor, "b": Tensor.scalar(factor)}
	return Map.apply(op.program, Tensor.Type.FLOAT, "{a} * {b}", operands)
