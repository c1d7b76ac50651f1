@tool
extends RefCounted
## Multiplying by a matrix, which is usually constant.
##
## The interpreter's cost is per instruction, and a Projection times a Vector4 does sixteen
## multiply-adds in one. So the matrix is cut into 4 x 4 blocks, each in a member of its own, and
## the sums are written out: in the program itself for a small matrix, in tiles for a large one.

const Blocks := preload("blocks.gd")
const Guard := preload("../guard.gd")
const Program := preload("../codegen/program.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")
const Tiles := preload("tiles.gd")

const _MAX_INLINE_BLOCKS: int = 512
# What a block of a computed matrix counts as, in multiply-adds. Looping makes it slower.
const _PAIR_COST: int = 64


## Multiplies each row of [param rows] (its last axis) by [param weights], a constant of shape
## [code][inputs, outputs][/code], or the reverse if [param transposed].
static func multiply(program: Program, rows: Tensor, weights: Tensor, transposed: bool) -> Tensor:
	if program.guard.failed:
		return null
	var inputs: int = weights.shape[1 if transposed else 0]
	var outputs: int = weights.shape[0 if transposed else 1]
	if rows.shape[-1] != inputs or inputs == 0:
		program.guard.invalid("the shapes %s and %s do not multiply" % [rows.shape, weights.shape])
		return null
	var result: Tensor = program.result(rows.type, Shapes.with_length(rows.shape, -1, outputs))
	var row_count: int = Shapes.count(rows.shape.slice(0, -1))
	var block_count: int = ((inputs + 3) >> 2) * ((outputs + 3) >> 2)
	var row_cost: int = block_count * 16 + Guard.CALL_COST
	if result == null or not program.guard.spend(Guard.PRODUCTS, row_count * row_cost):
		return null
	var small: bool = block_count <= _MAX_INLINE_BLOCKS and program.unrolls(maxi(inputs, outputs))
	if row_count == 1 and small:
		var blocks: Blocks = Blocks.new(weights, transposed)
		blocks.untranspose()
		result.values.pending_quads = _inline(program, program.quads(rows.values), blocks)
		return result
	# The steps of a recurrent layer share their weights.
	var key: Array = [weights.values, inputs, transposed]
	if not program.helpers.has(key):
		if not program.guard.spend(Guard.WEIGHTS, block_count * 16):
			return null
		program.helpers[key] = Tiles.new(program, Blocks.new(weights, transposed))
	var tiles: Tiles = program.helpers[key]
	if row_count > 1:
		return program.apply(_multiply_rows.bind(tiles), [rows], result.type, result.shape)
	result.values.vectors = program.invoke(
		TYPE_PACKED_VECTOR4_ARRAY, _multiply_row.bind(tiles), [program.vectors(rows.values)]
	)
	return result


## Multiplies each matrix of [param left] by the same one of [param right]. Neither need be
## constant. The caller has checked that the shapes fit.
static func multiply_pairs(program: Program, left: Tensor, right: Tensor) -> Tensor:
	var shape: PackedInt64Array = Shapes.with_length(left.shape, -1, right.shape[-1])
	if not program.affords(left.shape) or not program.affords(shape):
		return null
	var block_count: int = ((right.shape[-2] + 3) >> 2) * ((right.shape[-1] + 3) >> 2)
	var row_cost: int = block_count * _PAIR_COST + Guard.CALL_COST
	program.guard.spend(Guard.PRODUCTS, Shapes.count(shape.slice(0, -1)) * row_cost)
	program.guard.spend(Guard.VALUES, left.values.size + right.values.size)
	var kernel: Callable = _multiply_pairs.bind(left.shape[-2], right.shape.slice(-2))
	return program.apply(kernel, [left, right], left.type, shape)


static func _inline(
	program: Program, quads: PackedStringArray, blocks: Blocks
) -> PackedStringArray:
	# A spare lane may hold an infinity, which a weight of zero would turn into NaN.
	var used: int = blocks.inputs & 3
	if used == 1:
		quads[-1] = program.source.local(TYPE_FLOAT, quads[-1] + ".x")
	elif used > 1:
		var lanes: PackedStringArray = ["{q}.x", "{q}.y", "{q}.z"].slice(0, used)
		var cleared: String = "Vector4(%s%s)" % [", ".join(lanes), ", 0.0".repeat(4 - used)]
		quads[-1] = program.source.local(TYPE_VECTOR4, cleared.format({"q": quads[-1]}))
	var sums: PackedStringArray = []
	for output: int in blocks.output_quads:
		var members: PackedStringArray = []
		for block: Projection in blocks.strip(output, 0, blocks.input_quads):
			var is_column: bool = used == 1 and members.size() == blocks.input_quads - 1
			members.append(program.bind(block.x) if is_column else program.bind(block))
		sums.append(blocks.sum(members, quads))
	return sums


static func _multiply_row(row: PackedVector4Array, tiles: Tiles) -> PackedVector4Array:
	return tiles.multiply(row)


static func _multiply_rows(rows: PackedFloat32Array, tiles: Tiles) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	for start: int in range(0, rows.size(), tiles.inputs):
		var row: PackedVector4Array = Program.to_vectors(rows.slice(start, start + tiles.inputs))
		result.append_array(Program.to_floats(tiles.multiply(row), tiles.outputs))
	return result


static func _multiply_pairs(
	left: PackedFloat32Array, right: PackedFloat32Array, rows: int, shape: PackedInt64Array
) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	var size: int = Shapes.count(shape)
	var at: int = 0
	for start: int in range(0, right.size(), size):
		var blocks: Blocks = Blocks.new(
			Tensor.of_floats(right.slice(start, start + size), shape), false
		)
		var strips: Array[Array] = []
		for output: int in blocks.output_quads:
			strips.append(blocks.strip(output, 0, blocks.input_quads))
		for row: int in rows:
			var quads: PackedVector4Array = Program.to_vectors(left.slice(at, at + blocks.inputs))
			at += blocks.inputs
			var sums: PackedVector4Array = []
			for strip: Array[Projection] in strips:
				var sum: Vector4 = Vector4.ZERO
				for index: int in quads.size():
					sum += strip[index] * quads[index]
				sums.append(sum)
			result.append_array(Program.to_floats(sums, blocks.outputs))
	return result
