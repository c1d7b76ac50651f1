extends RLAgent
## Steers the ball to the fruit, and is rewarded for it.

const Arena := preload("arena.gd")
const Ball := preload("ball.gd")
const Fruit := preload("fruit.gd")

const REWARD_PER_PIXEL := 0.01
const FRUIT_REWARD := 10.0

@export var arena: Arena
@export var ball: Ball
@export var fruit: Fruit

var _reward_kind := RLParams.get_string("reward", "both", ["dense", "sparse", "both"])
var _pixel_reward := 0.0 if _reward_kind == "sparse" else REWARD_PER_PIXEL
var _fruit_reward := 0.0 if _reward_kind == "dense" else FRUIT_REWARD
var _wall_penalty := absf(RLParams.get_float("wall_penalty", 10.0))
var _distance := 0.0


func _ready() -> void:
	RLStats.add(&"fruit", 0)
	RLStats.add(&"wall_hits", 0)


func _declare_actions(actions: RLActionSpec) -> void:
	actions.continuous(&"move", 2)


func _act(action: RLAction) -> void:
	ball.steer(action.vector2(&"move"))


func _heuristic(action: RLAction) -> void:
	action.set_vector2(&"move", Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down"))


func _begin_episode() -> void:
	ball.place(arena.free_spot(Ball.RADIUS))
	_place_fruit()


func _step_reward() -> float:
	var before := _distance
	_distance = ball.position.distance_to(fruit.position)
	return (before - _distance) * _pixel_reward


func _place_fruit() -> void:
	fruit.position = arena.free_spot(Fruit.RADIUS, ball.position)
	_distance = ball.position.distance_to(fruit.position)


func _on_fruit_reached(_body: Node2D) -> void:
	if is_running():
		add_reward(_step_reward() + _fruit_reward)
		count(&"fruit")
		_place_fruit()


func _on_wall_hit(_wall: Node) -> void:
	if is_running():
		add_reward(-_wall_penalty)
		count(&"wall_hits")
		end_episode()
