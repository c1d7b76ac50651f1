@tool
extends RefCounted
## One direction of an LSTM or a GRU, written out a step at a time. States are [batch, size].

const Curves := preload("curves.gd")
const Dense := preload("dense.gd")
const Map := preload("map.gd")
const Move := preload("move.gd")
const Program := preload("../codegen/program.gd")
const Tensor := preload("../tensor.gd")

var hidden: Tensor
## The cell state of an LSTM.
var memory: Tensor
## The weights of an LSTM's peepholes, or null.
var peepholes: Tensor

var _program: Program
var _size: int
var _input_weights: Tensor
var _state_weights: Tensor
var _input_biases: Tensor
var _state_biases: Tensor
# The state weights of a GRU's two gates and of its candidate, when they are needed apart.
var _split_weights: Array[Tensor] = []


## The weights have a row for each unit of each gate, and [param biases] has two for each.
func _init(program: Program, input_weights: Tensor, state_weights: Tensor, biases: Tensor) -> void:
	_program = program
	_size = state_weights.shape[1]
	_input_weights = input_weights
	_state_weights = state_weights
	var rows: int = state_weights.shape[0]
	_input_biases = Move.part(program, biases, 0, 0, rows)
	_state_biases = Move.part(program, biases, 0, rows, rows)


## Advances an LSTM by the input [param x].
func step_lstm(x: Tensor) -> void:
	var fresh: Tensor = _affine(x, _input_weights, _input_biases)
	var sums: Tensor = _add(fresh, _affine(hidden, _state_weights, _state_biases))
	var operands: Dictionary[String, Tensor] = {
		"write": _lstm_gate(sums, 0),
		"keep": _lstm_gate(sums, 2),
		"new": Curves.tanh_of(_program, _gate(sums, 3)),
		"old": memory,
	}
	memory = _map("{keep} * {old} + {write} * {new}", operands)
	hidden = _multiply(_lstm_gate(sums, 1), Curves.tanh_of(_program, memory))


## Advances a GRU by the input [param x]. [param linear_first] is ONNX's linear_before_reset.
func step_gru(x: Tensor, linear_first: bool) -> void:
	if _split_weights.is_empty():
		_split_weights = _split_gru(_state_weights, 0) + _split_gru(_state_biases, 0)
	var fresh: Array[Tensor] = _split_gru(_affine(x, _input_weights, _input_biases), 1)
	var sums: Tensor = _add(fresh[0], _affine(hidden, _split_weights[0], _split_weights[2]))
	var gates: Tensor = Curves.sigmoid_of(_program, sums)
	var reset: Tensor = _gate(gates, 1)
	var seen: Tensor = hidden if linear_first else _multiply(reset, hidden)
	var recalled: Tensor = _affine(seen, _split_weights[1], _split_weights[3])
	if linear_first:
		recalled = _multiply(reset, recalled)
	var operands: Dictionary[String, Tensor] = {
		"new": Curves.tanh_of(_program, _add(fresh[1], recalled)),
		"keep": _gate(gates, 0),
		"old": hidden,
	}
	hidden = _map("{new} + {keep} * ({old} - {new})", operands)


func _split_gru(x: Tensor, axis: int) -> Array[Tensor]:
	return [
		Move.part(_program, x, axis, 0, 2 * _size), Move.part(_program, x, axis, 2 * _size, _size)
	]


func _lstm_gate(sums: Tensor, index: int) -> Tensor:
	var sum: Tensor = _gate(sums, index)
	if peepholes != null:
		sum = _add(sum, _multiply(memory, Move.part(_program, peepholes, 0, index * _size, _size)))
	return Curves.sigmoid_of(_program, sum)


func _gate(sums: Tensor, index: int) -> Tensor:
	return Move.part(_program, sums, 1, index * _size, _size)


func _affine(x: Tensor, weights: Tensor, biases: Tensor) -> Tensor:
	return _add(Dense.multiply(_program, x, weights, true), biases)


func _add(a: Tensor, b: Tensor) -> Tensor:
	return _map("{a} + {b}", {"a": a, "b": b})


func _multiply(a: Tensor, b: Tensor) -> Tensor:
	return _map("{a} * {b}", {"a": a, "b": b})


func _map(formula: String, operands: Dictionary[String, Tensor]) -> Tensor:
	return Map.apply(_program, Tensor.Type.FLOAT, formula, operands)
