@tool
extends RefCounted
## Matrix products.

const Dense := preload("../kernels/dense.gd")
const Map := preload("../kernels/map.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Program := preload("../codegen/program.gd")
const Shapes := preload("../shapes.gd")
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
	var rank: int = rows.shape.size()
	if rank == 0 or op.inputs[1].shape.size() != 2:
		return op.invalid("the inputs are not rows and a matrix")
	op.check_types(Operation.FLOATS)
	if op.integer("transA", 0) != 0 and rank > 1:
		rows = Move.transpose(op.program, rows, range(rank - 2) + [rank - 1, rank - 2])
	var product: Tensor = _multiply(op.program, rows, op.inputs[1], op.integer("transB", 0) != 0)
	product = _scale(op, product, op.number("alpha", 1.0))
	if product == null or op.inputs[2] == null or op.number("beta", 1.0) == 0.0:
		return [product]
	var bias: Tensor = Move.broadcast(op.program, op.inputs[2], product.shape)
	bias = _scale(op, bias, op.number("beta", 1.0))
	return [Map.apply(op.program, Tensor.Type.FLOAT, "{a} + {b}", {"a": product, "b": bias})]


static func _mat_mul(op: Operation) -> Array[Tensor]:
	var left: Tensor = op.inputs[0]
	var right: Tensor = op.inputs[1]
	if left.shape.is_empty() or right.shape.is_empty():
		return op.invalid("an input has no dimensions")
	op.check_types(Operation.FLOATS)
	# A vector on the right stands for one column, whose axis then goes.
	var columns: Tensor = right.reshaped(Shapes.padded(right.shape, 2))
	var product: Tensor = _multiply(op.program, left, columns, right.shape.size() == 1)
	if product == null or right.shape.size() > 1:
		return [product]
	return [product.reshaped(product.shape.slice(0, -1))]


# Only a single matrix on the right can be transposed.
static func _multiply(program: Program, left: Tensor, right: Tensor, transposed: bool) -> Tensor:
	if right.values.is_constant and right.shape.size() == 2:
		return Dense.multiply(program, left, right, transposed)
	if transposed:
		right = Move.transpose(program, right, [1, 0])
	if program.guard.failed:
		return null
	if left.shape.size() == 1:
		var row: Tensor = _multiply(program, left.reshaped([1, left.shape[0]]), right, false)
		return null if row == null else Move.select(program, row, row.shape.size() - 2, 0)
	if left.shape[-1] != right.shape[-2]:
		program.guard.invalid("the shapes %s and %s do not multiply" % [left.shape, right.shape])
	var batch: PackedInt64Array = Shapes.common(left.shape.slice(0, -2), right.shape.slice(0, -2))
	left = Move.broadcast(program, left, batch + left.shape.slice(-2))
	right = Move.broadcast(program, right, batch + right.shape.slice(-2))
	return null if program.guard.failed else Dense.multiply_pairs(program, left, right)


static func _scale(op: Operation, tensor: Tensor, factor: float) -> Tensor:
	if factor == 1.0:
		return tensor
	var operands: Dictionary[String, Tensor] = {"a": tensor, "b": Tensor.scalar(factor)}
	return Map.apply(op.program, Tensor.Type.FLOAT, "{a} * {b}", operands)
