extends SceneTree
## Times a physics tick with a crowd of agents. crowd.py runs it, with a count and perhaps a model.

const WARM_UP_TICKS := 64
const TICKS := 800

var _tick := 0
var _began := 0


class Member:
	extends RLAgent

	var _reading := PackedFloat32Array(range(21))

	func _declare_actions(actions: RLActionSpec) -> void:
		actions.continuous(&"move", 2)

	func _observe() -> PackedFloat32Array:
		return _reading


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var model := RLModel.load_file(arguments[1]) if arguments.size() > 1 else null
	for i in arguments[0].to_int():
		var member := Member.new()
		member.model = model
		member.stagger = RLAgent.Stagger.ALWAYS
		root.add_child(member)


func _physics_process(_delta: float) -> bool:
	_tick += 1
	if _tick == WARM_UP_TICKS:
		_began = Time.get_ticks_usec()
	if _tick < WARM_UP_TICKS + TICKS:
		return false
	print((Time.get_ticks_usec() - _began) / 1000.0 / TICKS)
	return true
