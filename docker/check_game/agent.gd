extends RLAgent
## Counts each step at which its camera, if it has one, shows the white floor.

@onready var _camera: RLCameraSensor2D = get_node_or_null(^"Camera")


func _declare_actions(actions: RLActionSpec) -> void:
	actions.continuous(&"move", 1)


func _observe() -> Array:
	return [randf()]


func _act(_action: RLAction) -> void:
	if _camera and _camera.read()[0] == 255:
		count(&"saw_white")
