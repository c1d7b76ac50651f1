@tool
extends RefCounted
## LSTM and GRU, over a sequence whose length is known at load time.

enum Port { X, INPUT_WEIGHTS, STATE_WEIGHTS, BIASES, LENGTHS, HIDDEN, MEMORY, PEEPHOLES }

const Cell := preload("../kernels/cell.gd")
const Guard := preload("../guard.gd")
const Move := preload("../kernels/move.gd")
const Operation := preload("operation.gd")
const Operator := preload("operator.gd")
const Shapes := preload("../shapes.gd")
const Tensor := preload("../tensor.gd")

# Each step is written out, and takes about as much code as this many nodes.
const _NODES_PER_STEP: int = 16


## This family's entries, by ONNX name.
static func operators() -> Dictionary[String, Operator]:
	var gru: Dictionary[String, int] = {
		"direction": TYPE_STRING, "hidden_size": TYPE_INT, "layout": TYPE_INT
	}
	var lstm: Dictionary[String, int] = gru.duplicate()
	gru["linear_before_reset"] = TYPE_INT
	lstm["input_forget"] = TYPE_INT
	return {
		"GRU": Operator.new(_recur.bind(false), 3, 3, gru),
		"LSTM": Operator.new(_recur.bind(true), 3, 5, lstm),
	}


static func _recur(op: Operation, is_lstm: bool) -> Array[Tensor]:
	op.inputs.resize(Port.size())
	var direction: String = op.choice("direction", ["forward", "reverse", "bidirectional"])
	var directions: int = 2 if direction == "bidirectional" else 1
	if not _check(op, 4 if is_lstm else 3, directions):
		return []
	# The axis of time in the input, which is also the axis of direction in a state.
	var axis: int = op.integer("layout", 0)
	var steps: int = op.inputs[Port.X].shape[axis]
	var sequences: Array[Tensor] = []
	var hiddens: Array[Tensor] = []
	var memories: Array[Tensor] = []
	for index: int in directions:
		var cell: Cell = _start_cell(op, index, axis)
		var history: Array[Tensor] = []
		history.resize(steps)
		for step: int in steps:
			var time: int = steps - 1 - step if index == 1 or direction == "reverse" else step
			var x: Tensor = Move.select(op.program, op.inputs[Port.X], axis, time)
			if op.guard.failed:
				return []
			if is_lstm:
				cell.step_lstm(x)
			else:
				cell.step_gru(x, op.integer("linear_before_reset", 0) != 0)
			history[time] = cell.hidden
		sequences.append(Move.stack(op.program, history, axis))
		hiddens.append(cell.hidden)
		memories.append(cell.memory)
	var results: Array[Tensor] = [
		Move.stack(op.program, sequences, axis + 1), Move.stack(op.program, hiddens, axis)
	]
	if is_lstm:
		results.append(Move.stack(op.program, memories, axis))
	return results


static func _check(op: Operation, gates: int, directions: int) -> bool:
	var shape: PackedInt64Array = op.inputs[Port.X].shape
	var weights: PackedInt64Array = op.inputs[Port.STATE_WEIGHTS].shape
	var axis: int = op.integer("layout", 0)
	if shape.size() != 3 or weights.size() != 3 or axis not in [0, 1]:
		op.invalid("the input, the weights or the layout is not that of a sequence")
	if op.integer("input_forget", 0) != 0:
		op.unsupported("the attribute 'input_forget'")
	if not op.program.affords(shape) or not op.program.affords(weights):
		return false
	for length: int in op.integers(Port.LENGTHS):
		if length != shape[axis]:
			op.unsupported("a sequence that ends early")
	op.inputs[Port.LENGTHS] = null
	var size: int = weights[2]
	if op.integer("hidden_size", size) != size:
		op.invalid("'hidden_size' does not fit the weights")
	op.check_shape(Port.INPUT_WEIGHTS, [directions, gates * size, shape[2]])
	op.check_shape(Port.STATE_WEIGHTS, [directions, gates * size, size])
	op.check_shape(Port.BIASES, [directions, 2 * gates * size])
	op.check_shape(Port.PEEPHOLES, [directions, 3 * size])
	for port: int in [Port.HIDDEN, Port.MEMORY]:
		op.check_shape(port, Shapes.with_length([shape[0], shape[1], size], axis, directions))
	op.check_constant([Port.INPUT_WEIGHTS, Port.STATE_WEIGHTS])
	op.guard.spend(Guard.NODES, directions * shape[axis] * _NODES_PER_STEP)
	return op.check_types(Operation.FLOATS)


static func _start_cell(op: Operation, direction: int, axis: int) -> Cell:
	var own: Array[Tensor] = []
	own.resize(Port.size())
	for port: int in range(Port.INPUT_WEIGHTS, Port.size()):
		if op.inputs[port] != null:
			var along: int = axis if port in [Port.HIDDEN, Port.MEMORY] else 0
			own[port] = Move.select(op.program, op.inputs[port], along, direction)
	if op.guard.failed:
		return null
	var weights: Tensor = own[Port.STATE_WEIGHTS]
	var biases: Tensor = _or_zeros(op, own[Port.BIASES], [2 * weights.shape[0]])
	var cell: Cell = Cell.new(op.program, own[Port.INPUT_WEIGHTS], weights, biases)
	var shape: PackedInt64Array = [op.inputs[Port.X].shape[1 - axis], weights.shape[1]]
	cell.hidden = _or_zeros(op, own[Port.HIDDEN], shape)
	cell.memory = _or_zeros(op, own[Port.MEMORY], shape)
	cell.peepholes = own[Port.PEEPHOLES]
	return cell


static func _or_zeros(op: Operation, tensor: Tensor, shape: PackedInt64Array) -> Tensor:
	return tensor if tensor != null else Move.broadcast(op.program, Tensor.scalar(0.0), shape)
