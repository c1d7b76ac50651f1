@tool
extends RLArenas
## Fills the scene with the agents of the policy that the parameter `policy` names.

@export var guided_arena: PackedScene


func _ready() -> void:
	if not Engine.is_editor_hint():
		if RLParams.get_string("policy", "primal", ["primal", "guided"]) == "guided":
			arena = guided_arena
	super()
