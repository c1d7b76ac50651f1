@tool
extends RefCounted
## A large constant matrix, as a grid of equal tiles.
##
## Each tile is an instance of one unrolled class, with its own weights. That runs nearly as fast as
## unrolling the whole matrix, while the time to compile does not grow with it.

const Blocks := preload("blocks.gd")
const Program := preload("../codegen/program.gd")
const Source := preload("../codegen/source.gd")

const _SIGNATURE: String = "add_product(x: PackedVector4Array, y: PackedVector4Array) -> void"
# In blocks. Larger tiles spread the cost of a call further, and take longer to compile.
const _MAX_SIDE: int = 32

var inputs: int
var outputs: int

var _width: int
var _height: int
var _output_quads: int
# One array of tiles for each band of outputs.
var _bands: Array[Array] = []


func _init(program: Program, blocks: Blocks) -> void:
	inputs = blocks.inputs
	outputs = blocks.outputs
	_output_quads = blocks.output_quads
	_width = even_side(blocks.input_quads)
	_height = even_side(blocks.output_quads)
	var key: Array = ["tile", _width, _height, blocks.transposed]
	if not program.helpers.has(key):
		program.helpers[key] = _write_tile_class(program, blocks)
	if program.guard.failed:
		return
	var tile_class: GDScript = program.helpers[key][0]
	var members: Array[StringName] = program.helpers[key][1]
	for top: int in range(0, blocks.output_quads, _height):
		var band: Array[RefCounted] = []
		for left: int in range(0, blocks.input_quads, _width):
			var tile: RefCounted = tile_class.new()
			var index: int = 0
			for output: int in range(top, top + _height):
				for block: Projection in blocks.strip(output, left, _width):
					tile.set(members[index], block)
					index += 1
			band.append(tile)
		_bands.append(band)


## The product of one [param row] with the matrix.
func multiply(row: PackedVector4Array) -> PackedVector4Array:
	var pieces: Array[PackedVector4Array] = []
	for left: int in range(0, row.size(), _width):
		pieces.append(row.slice(left, left + _width))
	# A spare lane may hold an infinity, which a weight of zero would turn into NaN.
	var last: PackedVector4Array = pieces[-1]
	for lane: int in range(((inputs - 1) & 3) + 1, 4):
		last[-1][lane] = 0.0
	last.resize(_width)
	var result: PackedVector4Array = []
	for band: Array in _bands:
		var sums: PackedVector4Array = []
		sums.resize(_height)
		var index: int = 0
		for tile: RefCounted in band:
			tile.call(&"add_product", pieces[index], sums)
			index += 1
		result.append_array(sums)
	result.resize(_output_quads)
	return result


## The side that covers [param length] with the fewest tiles and then the least padding.
static func even_side(length: int, longest: int = _MAX_SIDE) -> int:
	return ceili(length / ceilf(length / float(longest)))


# Returns the class and the names of its members, row by row.
func _write_tile_class(program: Program, blocks: Blocks) -> Array:
	var source: Source = Source.new()
	var quads: PackedStringArray = []
	for input: int in _width:
		var element: String = "x[%d]" % input
		quads.append(element if _height == 1 else source.local(TYPE_VECTOR4, element))
	var all_members: Array[StringName] = []
	for output: int in _height:
		var members: PackedStringArray = []
		for input: int in _width:
			members.append(source.member(TYPE_PROJECTION))
			all_members.append(StringName(members[-1]))
		source.line("y[%d] += %s" % [output, blocks.sum(members, quads)])
	return [source.compile(_SIGNATURE, program.guard), all_members]
