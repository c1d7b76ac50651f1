extends Node
## The rules of tic-tac-toe. Side 0 is X, and moves first.

## A move was made, or the board was cleared.
signal changed
## The game is over. The winner is a side, or NOBODY.
signal finished(winner: int)

const NOBODY := -1
const LINES: Array[Vector3i] = [
	Vector3i(0, 1, 2),
	Vector3i(3, 4, 5),
	Vector3i(6, 7, 8),
	Vector3i(0, 3, 6),
	Vector3i(1, 4, 7),
	Vector3i(2, 5, 8),
	Vector3i(0, 4, 8),
	Vector3i(2, 4, 6),
]

## The agent for each side.
@export var players: Array[RLAgent]

## For each cell, the side that holds it, or NOBODY.
var cells := PackedInt32Array()
var turn := 0
var is_over := false
var winning_line := -Vector3i.ONE
## The side that a person plays, by calling place(). A game with a person waits for start().
var person := NOBODY

var _loss_reward := RLParams.get_float("loss_reward", -1.0)


func _ready() -> void:
	for counter: StringName in [&"x_wins", &"o_wins", &"draws"]:
		RLStats.add(counter, 0)
	cells.resize(9)
	start()


func start() -> void:
	_clear()
	# Random openings show the policy positions that good play would never reach.
	for i in clampi(RLParams.get_int("opening_moves", 0), 0, 4):
		var cell := randi() % 9
		while cells[cell] != NOBODY:
			cell = randi() % 9
		cells[cell] = turn
		turn = 1 - turn
	_begin_turn()


## Marks a cell for the side whose turn it is.
func place(cell: int) -> void:
	if is_over or cells[cell] != NOBODY:
		return
	cells[cell] = turn
	for line in LINES:
		if cells[line.x] == turn and cells[line.y] == turn and cells[line.z] == turn:
			winning_line = line
			_finish(turn)
			return
	if cells.has(NOBODY):
		turn = 1 - turn
		_begin_turn()
	else:
		_finish(NOBODY)


func _clear() -> void:
	cells.fill(NOBODY)
	turn = 0
	is_over = false
	winning_line = -Vector3i.ONE


func _begin_turn() -> void:
	if turn != person:
		players[turn].request_decision()
	changed.emit()


func _finish(winner: int) -> void:
	is_over = true
	RLStats.add([&"x_wins", &"o_wins", &"draws"][winner])
	if winner != NOBODY:
		players[winner].add_reward(1.0)
		players[1 - winner].add_reward(_loss_reward)
	for player in players:
		player.end_episode()
	changed.emit()
	finished.emit(winner)
	if person == NOBODY:
		start()
