@tool
extends RefCounted
## Multiplying by a constant matrix.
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
	if result == null or not program.guard.spend(Guard.PRODUCTS, row_count * block_count * 16):
		return null
	var blocks: Blocks = Blocks.new(weights, transposed)
	var small: bool = block_count <= _MAX_INLINE_BLOCKS and program.unrolls(maxi(inputs, outputs))
	if row_count == 1 and small:
		result.values.pending_quads = _inline(program, program.quads(rows.values), blocks)
		return result
	var tiles: Tiles = Tiles.new(program, blocks)
	if row_count > 1:
		return program.apply(_multiply_rows.bind(tiles), [rows], result.type, result.shape)
	result.values.vectors = program.invoke(
		TYPE_PACKED_VECTOR4_ARRAY, _multiply_row.bind(tiles), [program.vectors(rows.values)]
	)
	return result


static func _inline(
	program: Program, quads: PackedStringArray, blocks: Blocks
) -> PackedStringArray:
	# A spare lane may hold an infinity, which a weight of zero would turn into NaN.
	var used: int = blocks.inputs & 3
	if used > 0:
		var lanes: PackedStringArray = ["{q}.x", "{q}.y", "{q}.z"].slice(0, used)
		var cleared: String = "Vector4(%s%s)" % [", ".join(lanes), ", 0.0".repeat(4 - used)]
		quads[-1] = program.source.local(TYPE_VECTOR4, cleared.format({"q": quads[-1]}))
	var sums: PackedStringArray = []
	for output: int in blocks.output_quads:
		var members: PackedStringArray = []
		for block: Projection in blocks.strip(output, 0, blocks.input_quads):
			members.append(program.bind(block))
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
