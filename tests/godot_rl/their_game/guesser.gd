extends Node
## Is shown a side, and is paid for steering to it and for picking it. Episodes last four steps.

const EPISODE := 4
const TROUBLED := 5
const HEIGHT := 8
const WIDTH := 12

var _index: int
var _quirks: PackedStringArray
var _steer := "steer"
var _side := randi() % 2
var _steps := 0
var _reward := 0.0
var _heard := [0.0, 0.0]
var _camera: SubViewport


func _init(index: int, quirks: PackedStringArray) -> void:
	name = "Guesser%d" % index
	_index = index
	_quirks = quirks
	if "accent" in quirks:
		_steer = "déplacer_100%_左"
	if "spaced" in quirks:
		_steer += " far"
	if "spike" in quirks:
		_reward = 200.0
	if "camera" in quirks:
		_add_camera()


func policy() -> String:
	return "odd" if "policies" in _quirks and _index % 2 else "shared_policy"


func observation_space() -> Dictionary:
	var space := {"obs": {"size": [6], "space": "box"}}
	if "discrete" in _quirks:
		space["count"] = {"size": EPISODE, "space": "discrete"}
	if "camera" in _quirks:
		space["eye_2d"] = {"size": [3, HEIGHT, WIDTH], "space": "box"}
	if "bad_space" in _quirks:
		space["obs"]["space"] = "repeated"
	return space


func action_space() -> Dictionary:
	var space := {_steer: {"size": 1, "action_type": "continuous"}}
	if _picks():
		space["pick"] = {"size": 3, "action_type": "discrete"}
	return space


func observe() -> Variant:
	var pace := get_physics_process_delta_time()
	var seen := {"obs": [_side == 1, 50 * _side, _steps % EPISODE, pace] + _heard}
	seen["count"] = _steps % EPISODE
	if _camera:
		seen["eye_2d"] = _camera.get_texture().get_image().get_data().hex_encode()
	if _index != TROUBLED or _steps < 3:
		return seen
	if "nan" in _quirks:
		seen["obs"][2] = NAN
	if "infinite" in _quirks:
		seen["obs"][2] = INF
	if "short" in _quirks:
		seen["obs"].pop_back()
	if "null" in _quirks:
		return null
	return {} if "empty" in _quirks else seen


func act(action: Dictionary) -> void:
	_steps += 1
	_heard = [action[_steer][0], action.get("pick", 0)]
	_reward += _heard[0] * (2 * _side - 1) + float(_picks() and _heard[1] == _side)
	_side = randi() % 2
	if "nan_reward" in _quirks and _index == TROUBLED and _steps == 3:
		_reward = NAN
	if "script_error" in _quirks and _steps == 2:
		print(action["no such key"])


func take_reward() -> float:
	var earned := _reward
	_reward = 0.0
	return earned


func take_done() -> bool:
	if "endless" in _quirks:
		return false
	return _steps % EPISODE == 0 or (_steps == 1 and "spike" in _quirks)


func _picks() -> bool:
	return "steer_only" not in _quirks and not ("differing" in _quirks and _index % 2)


# Red, with a blue top left quarter.
func _add_camera() -> void:
	_camera = SubViewport.new()
	_camera.size = Vector2i(WIDTH, HEIGHT)
	_camera.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(_camera)
	for part in 2:
		var patch := ColorRect.new()
		patch.color = Color.BLUE if part else Color.RED
		patch.size = Vector2(_camera.size) / (1 + part)
		_camera.add_child(patch)
