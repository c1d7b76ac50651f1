extends RLGroup
## What the agents of both policies share: a problem from the server, and the counters.

const Layout := preload("layout.gd")

# A problem from the server, in place of those that the parameters ask for.
var _given: Layout


func _ready() -> void:
	RLMessages.listen(_on_message)
	for counter: StringName in [&"worlds", &"solved", &"world_steps"]:
		RLStats.add(counter, 0)


func _count_world(solved: bool, steps: int) -> void:
	count(&"worlds")
	count(&"solved", float(solved))
	count(&"world_steps", steps)


# The server follows each step of a problem that it gave.
func _tell_places(places: PackedVector2Array) -> void:
	RLMessages.send("cells", _given.cells_of(places).to_byte_array())


func _on_message(topic: String, content: PackedByteArray) -> void:
	if topic == "play":
		_given = Layout.new()
		_given.read_bytes(content)
		truncate_episode()
