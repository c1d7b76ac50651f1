@tool
extends RefCounted
## A constant matrix, read as 4 x 4 blocks. It has zeros beyond its edges.

const Program := preload("../codegen/program.gd")
const Tensor := preload("../tensor.gd")

var inputs: int
var outputs: int
var input_quads: int
var output_quads: int
## Whether the matrix is stored with a row for each output, not for each input.
var transposed: bool

var _groups: PackedVector4Array = []
var _stride: int


func _init(weights: Tensor, is_transposed: bool) -> void:
	transposed = is_transposed
	inputs = weights.shape[1 if transposed else 0]
	outputs = weights.shape[0 if transposed else 1]
	input_quads = (inputs + 3) >> 2
	output_quads = (outputs + 3) >> 2
	var width: int = weights.shape[1]
	_stride = (width + 3) >> 2
	for start: int in range(0, weights.values.size, width):
		_groups.append_array(Program.to_vectors(weights.values.numbers.slice(start, start + width)))
	_groups.resize(input_quads * output_quads * 4)


## The blocks that lead to one group of four outputs, from [param count] groups of inputs.
func strip(output: int, first_input: int, count: int) -> Array[Projection]:
	var blocks: Array[Projection] = []
	for input: int in range(first_input, first_input + count):
		if input >= input_quads or output >= output_quads:
			blocks.append(Projection.ZERO)
			continue
		var at: int = output * 4 * _stride + input if transposed else input * 4 * _stride + output
		blocks.append(
			Projection(
				_groups[at],
				_groups[at + _stride],
				_groups[at + 2 * _stride],
				_groups[at + 3 * _stride]
			)
		)
	return blocks


## Stores the matrix with a row for each input. That multiplies a little faster, which is worth the
## time that it takes only for a small matrix.
func untranspose() -> void:
	if not transposed:
		return
	var groups: PackedVector4Array = []
	for input: int in input_quads * 4:
		for output: int in output_quads:
			var group: Vector4 = Vector4.ZERO
			for lane: int in 4:
				group[lane] = _groups[(output * 4 + lane) * _stride + (input >> 2)][input & 3]
			groups.append(group)
	_groups = groups
	_stride = output_quads
	transposed = false


## The expression for a strip, held in [param members], times [param quads].
func sum(members: PackedStringArray, quads: PackedStringArray) -> String:
	var products: PackedStringArray = []
	for index: int in members.size():
		# A vector on the left multiplies by the transpose, so the weights need no reordering.
		if transposed:
			products.append(quads[index] + " * " + members[index])
		else:
			products.append(members[index] + " * " + quads[index])
	return add_up(products)


## The expression for the sum of [param products].
static func add_up(products: PackedStringArray) -> String:
	# Short partial sums let the processor overlap the additions.
	var partial_sums: PackedStringArray = []
	for start: int in range(0, products.size(), 2):
		partial_sums.append(" + ".join(products.slice(start, start + 2)))
	return "((%s))" % ") + (".join(partial_sums)
