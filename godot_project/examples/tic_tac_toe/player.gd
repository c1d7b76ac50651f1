extends RLAgent
## Plays one side. It sees the board as its own marks and then the other side's, so that one policy
## plays both.

const Board := preload("board.gd")

@export var board: Board


func _declare_actions(actions: RLActionSpec) -> void:
	actions.discrete(&"cell", 9)


func _observe() -> PackedFloat32Array:
	var marks := PackedFloat32Array()
	marks.resize(18)
	for cell in 9:
		if board.cells[cell] != Board.NOBODY:
			marks[cell if board.cells[cell] == side else cell + 9] = 1.0
	return marks


func _mask_actions(mask: RLActionMask) -> void:
	for cell in 9:
		if board.cells[cell] != Board.NOBODY:
			mask.forbid(&"cell", cell)


func _act(action: RLAction) -> void:
	if board.turn == side and board.person != side:
		board.place(action.choice(&"cell"))
