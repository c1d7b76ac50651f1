extends RLAgent
## Walks a T-shaped maze. A sign at the start shows which arm holds the treasure.
##
## The sign is seen at the first decision alone, and every cell of the corridor looks the same. So
## nothing but memory can carry it to the junction.

signal finished(found: bool)

const MOVES: Array[Vector2i] = [Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN, Vector2i.LEFT]
const KEYS: Array[StringName] = [&"ui_right", &"ui_up", &"ui_down", &"ui_left"]
const STEP_REWARD := -0.01

## The corridor runs from x = 0 to the junction at this x.
var length := 10
## The treasure's y: -1 or 1.
var arm := 1
var cell := Vector2i.ZERO
var sees_sign := true


func _ready() -> void:
	RLStats.add(&"success", 0)


func _declare_actions(actions: RLActionSpec) -> void:
	actions.discrete(&"move", MOVES.size())


func _begin_episode() -> void:
	length = maxi(RLParams.get_int("length", 10), 1)
	arm = 1 if randf() < 0.5 else -1
	cell = Vector2i.ZERO
	sees_sign = true


func _observe() -> PackedFloat32Array:
	return [arm if sees_sign else 0, float(cell.x == length)]


func _heuristic(action: RLAction) -> void:
	for move in KEYS.size():
		if Input.is_action_pressed(KEYS[move]):
			action.set_choice(&"move", move)


func _act(action: RLAction) -> void:
	sees_sign = false
	add_reward(STEP_REWARD)
	var next := cell + MOVES[action.choice(&"move")]
	if next.x == length or (next.y == 0 and next.x >= 0 and next.x < length):
		cell = next
	if cell.y != 0:
		var found := cell.y == arm
		add_reward(float(found))
		count(&"success", float(found))
		end_episode()
		finished.emit(found)
