extends RLAgent
## A chaser or a runner. Chasers share the reward for a catch. A caught runner's episode ends, and
## it reappears away from them.

signal caught

const Arena := preload("arena.gd")
const Body := preload("body.gd")

## For each metre a second at which a chaser heads for the nearest runner, at each decision.
const PURSUIT_REWARD := 0.004

@export var is_chaser := false

var _control := "policy"

@onready var _body: Body = get_parent()
@onready var _arena: Arena = _body.get_parent()
@onready var _foes := _arena.runners if is_chaser else _arena.chasers


func _ready() -> void:
	var param := "chasers" if is_chaser else "runners"
	_control = RLParams.get_string(param, "policy", ["policy", "straight", "random"])
	if _control != "policy":
		trainable = false
		model = null


func _declare_actions(actions: RLActionSpec) -> void:
	actions.continuous(&"move", 2)
	actions.discrete(&"pace", Body.Pace.size(), Body.Pace.RUN)


func _mask_actions(mask: RLActionMask) -> void:
	if not _body.can_sprint():
		mask.forbid(&"pace", Body.Pace.SPRINT)


func _act(action: RLAction) -> void:
	_body.steer(action.vector2(&"move"), action.choice(&"pace") as Body.Pace)


func _begin_episode() -> void:
	_body.place(_arena.free_spot(_foes))
	if not is_chaser:
		_body.speed_factor = RLParams.get_float("runner_speed", 1.0)


# Catches are too rare at first to learn from.
func _step_reward() -> float:
	return PURSUIT_REWARD * _body.linear_velocity.dot(_toward_nearest_foe()) if is_chaser else 0.0


func _heuristic(action: RLAction) -> void:
	if _control == "random":
		action.set_vector2(&"move", Vector2(randf_range(-1, 1), randf_range(-1, 1)))
		action.set_choice(&"pace", randi() % Body.Pace.size())
		return
	var toward := _toward_nearest_foe()
	action.set_vector2(&"move", Vector2(toward.x, toward.z) * (1.0 if is_chaser else -1.0))


func _toward_nearest_foe() -> Vector3:
	var nearest := Vector3.INF
	for foe in _foes:
		if (foe.position - _body.position).length() < nearest.length():
			nearest = foe.position - _body.position
	return nearest.normalized()


func _on_touched(_chaser: Node3D) -> void:
	if is_running():
		add_reward(-1.0)
		count(&"catches")
		end_episode()
		caught.emit()
