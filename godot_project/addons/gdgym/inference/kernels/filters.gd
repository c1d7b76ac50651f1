@tool
extends RefCounted
## The filters of one group of a convolution, as a grid of equal tiles (see tiles.gd).
##
## The roles are the reverse of a dense layer's: a Projection holds four taps at four places, and a
## Vector4 four weights. Each sum is then four neighbours in one output plane, so the result needs
## no reordering, and few input channels waste nothing.

const Blocks := preload("blocks.gd")
const Program := preload("../codegen/program.gd")
const Source := preload("../codegen/source.gd")
const Tiles := preload("tiles.gd")

const _SIGNATURE: String = (
	"sweep(x: PackedVector4Array, y: PackedVector4Array, start: int, count: int,"
	+ " lowest: Vector4) -> void"
)
# In groups of taps. Half the usual side runs nearly as fast, and compiles in half the time.
const _MAX_WIDTH: int = 16

## How many rows [method multiply] reads. Those beyond the filters' length must be zeros.
var rows: int

var _count: int
var _biases: PackedFloat32Array
var _width: int
var _height: int
# One array of tiles for each band of filters.
var _bands: Array[Array] = []


## [param weights] has one row for each of [param biases].
func _init(program: Program, weights: PackedFloat32Array, biases: PackedFloat32Array) -> void:
	_count = biases.size()
	_biases = biases
	@warning_ignore("integer_division")
	var length: int = weights.size() / _count
	rows = padded_length(length)
	_width = Tiles.even_side(rows >> 2, _MAX_WIDTH)
	_height = Tiles.even_side(_count)
	var key: Array = ["filters", _width, _height]
	if not program.helpers.has(key):
		program.helpers[key] = _write_tile_class(program)
	if program.guard.failed:
		return
	for top: int in range(0, _count, _height):
		var filters: Array[PackedVector4Array] = []
		for filter: int in range(top, mini(top + _height, _count)):
			filters.append(
				Program.to_vectors(weights.slice(filter * length, (filter + 1) * length))
			)
		_bands.append(_fill_band(program.helpers[key][0], program.helpers[key][1], filters))


## The value of [member rows] for filters of [param length] weights.
static func padded_length(length: int) -> int:
	var width: int = Tiles.even_side((length + 3) >> 2, _MAX_WIDTH) * 4
	return ceili(float(length) / width) * width


## One row for each filter, from rows of [param quads] groups. No result is under [param lowest].
func multiply(unfolded: PackedVector4Array, quads: int, lowest: float) -> PackedVector4Array:
	var result: PackedVector4Array = []
	var row: PackedVector4Array = []
	row.resize(quads)
	for index: int in _bands.size():
		var band: Array = _bands[index]
		var sums: PackedVector4Array = []
		for bias: float in _biases.slice(index * _height, (index + 1) * _height):
			row.fill(Vector4.ONE * bias)
			sums.append_array(row)
		sums.resize(_height * quads)
		var start: int = 0
		for tile: RefCounted in band:
			var bound: float = lowest if tile == band[-1] else -INF
			tile.call(&"sweep", unfolded, sums, start, quads, Vector4.ONE * bound)
			start += _width * 4 * quads
		result.append_array(sums)
	result.resize(_count * quads)
	return result


func _fill_band(
	tile_class: GDScript, all_members: Array[Array], filters: Array[PackedVector4Array]
) -> Array[RefCounted]:
	var band: Array[RefCounted] = []
	for left: int in range(0, rows >> 2, _width):
		var tile: RefCounted = tile_class.new()
		for filter: int in filters.size():
			var members: Array[StringName] = all_members[filter]
			var index: int = 0
			for group: Vector4 in filters[filter].slice(left, left + _width):
				tile.set(members[index], group)
				index += 1
		band.append(tile)
	return band


# Returns the class and, for each filter, the names of its weights.
func _write_tile_class(program: Program) -> Array:
	var source: Source = Source.new()
	source.line("for i: int in count:")
	source.line("\tvar at: int = start + i")
	var blocks: PackedStringArray = []
	for input: int in _width:
		for lane: String in "abcd":
			var declaration: String = "var %s: Vector4" % lane if input == 0 else lane
			source.line("\t%s = x[at]; at += count" % declaration)
		blocks.append(source.fresh_name())
		source.line("\tvar %s: Projection = Projection(a, b, c, d)" % blocks[-1])
	source.line("\tat = i")
	var all_members: Array[Array] = []
	for filter: int in _height:
		var members: Array[StringName] = []
		var products: PackedStringArray = []
		for block: String in blocks:
			members.append(StringName(source.member(TYPE_VECTOR4)))
			products.append("%s * %s" % [block, members[-1]])
		products.append("y[at]")
		source.line("\ty[at] = lowest.max(%s); at += count" % Blocks.add_up(products))
		all_members.append(members)
	return [source.compile(_SIGNATURE, program.guard), all_members]
