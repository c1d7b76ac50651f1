@tool
extends RLArenas
## Fills the scene for the policy that the parameter `policy` names, with a view if it is watched.

# Whether a person has asked for the other policy. It outlasts the scene.
static var _switched := false

@export var guided_arena: PackedScene
@export var primal_view: PackedScene
## It has an RLCrowd in place of agents.
@export var guided_view: PackedScene


func _ready() -> void:
	if Engine.is_editor_hint():
		super()
		return
	var policy := RLParams.get_string("policy", "primal", ["primal", "guided"])
	var guided := (policy == "guided") != _switched
	var watched := DisplayServer.get_name() != "headless" and not Launch.settings.has("port")
	if guided and watched:
		set_physics_process(false)
	else:
		arena = guided_arena if guided else arena
		super()
	if watched:
		add_child((guided_view if guided else primal_view).instantiate())


func switch_policy() -> void:
	_switched = not _switched
	get_tree().reload_current_scene()
