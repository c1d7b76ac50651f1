extends Node
## Speaks godot-rl's protocol for a few guessers. `--quirks=a,b` picks what real games also do.

const Guesser := preload("res://guesser.gd")
const COUNT := 8

var _flags: Dictionary[String, String] = {}
var _quirks: PackedStringArray
var _peer := StreamPeerTCP.new()
var _guessers: Array[Node] = []
var _owed := ""
var _ticks := 0


func _ready() -> void:
	for argument in OS.get_cmdline_args():
		_flags[argument.get_slice("=", 0).trim_prefix("--")] = argument.get_slice("=", 1)
	_quirks = _flags.get("quirks", "").split(",")
	seed(int(_flags.get("env_seed", "1")))
	Engine.time_scale = float(_flags.get("speedup", "100"))
	Engine.physics_ticks_per_second = 30 if "30_hz" in _quirks else 60
	for index in COUNT:
		_guessers.append(Guesser.new(index, _quirks))
		add_child(_guessers[-1])
	_peer.connect_to_host("127.0.0.1", int(_flags["port"]))
	while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		_peer.poll()
	_peer.set_no_delay(true)
	_hear()
	_hear()
	_say(_description())


func _physics_process(_delta: float) -> void:
	_ticks += 1
	if _ticks % 2:
		return
	if _owed == "reset":
		_say({"type": "reset", "obs": _ask_all("observe")})
	elif _owed == "step":
		var rewards := _ask_all("take_reward")
		var done := _ask_all("take_done")
		_say({"type": "step", "obs": _ask_all("observe"), "reward": rewards, "done": done})
	_obey(_hear())


func _obey(order: Dictionary) -> void:
	# With no server left, it goes on for ever, as real games do.
	_owed = {"reset": "reset", "action": "step"}.get(order.get("type"), "")
	match order.get("type"):
		"action":
			for index in COUNT:
				_guessers[index].act(order["action"][index])
		"call":
			_say({"type": "call", "returns": _ask_all(order["method"])})
		"close":
			get_tree().quit()


func _description() -> Dictionary:
	var seen := _ask_all("observation_space")
	var done := _ask_all("action_space")
	var about := {"type": "env_info", "n_agents": COUNT}
	if "old" in _quirks:
		return about.merged({"observation_space": seen[0], "action_space": done[0]})
	var names := _ask_all("policy")
	return about.merged(
		{"observation_space": seen, "action_space": done, "agent_policy_names": names}
	)


func _ask_all(method: String) -> Array:
	return _guessers.map(func(guesser: Node) -> Variant: return guesser.call(method))


func _hear() -> Dictionary:
	var length := _peer.get_32() if _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED else 0
	return JSON.parse_string(_peer.get_string(length)) if length > 0 else {}


func _say(message: Dictionary) -> void:
	var text := JSON.stringify(message, "", "old" in _quirks)
	_peer.put_string(text.replace("null", "nan") if "old" in _quirks else text)
