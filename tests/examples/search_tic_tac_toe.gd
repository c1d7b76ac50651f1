extends SceneTree
## Plays every sequence of moves against a model's best action, from both sides.

const Board := preload("res://examples/tic_tac_toe/board.gd")

var _board: Board = preload("res://examples/tic_tac_toe/board.tscn").instantiate()
var _winner := 0


func _initialize() -> void:
	var model := RLModel.load_file(OS.get_cmdline_user_args()[0])
	_board.person = 0
	_board.finished.connect(func(winner: int) -> void: _winner = winner)
	root.add_child(_board)
	await physics_frame
	for player in _board.players:
		player.model = model
		player.action_choice = RLAgent.ActionChoice.BEST
	var results := [await _search(1), await _search(0)]
	printerr("SAID ", JSON.stringify(results))
	quit()


func _search(person: int) -> Dictionary:
	var counts := {"wins": 0, "draws": 0, "losses": 0}
	var lines: Array[Array] = [[]]
	_board.person = person
	while lines:
		var line: Array = lines.pop_back()
		_board.start()
		await _reply()
		for cell: int in line:
			_board.place(cell)
			await _reply()
		if _board.is_over:
			counts["draws" if _winner < 0 else "losses" if _winner == person else "wins"] += 1
			continue
		for cell in 9:
			if _board.cells[cell] == Board.NOBODY:
				lines.append(line + [cell])
	return counts


func _reply() -> void:
	while not _board.is_over and _board.turn != _board.person:
		await physics_frame
