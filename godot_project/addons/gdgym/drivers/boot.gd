extends SceneTree
## The main loop that gdgym starts a project with. It begins the session before the scene loads, so
## that a scene with a parse error, or with no agent, is reported too.

const Session := preload("session.gd")


func _init() -> void:
	Session.start(self)


# Given a main loop and no scene, Godot does not load the main scene by itself.
func _initialize() -> void:
	if current_scene == null:
		change_scene_to_file(
			ProjectSettings.get_setting_with_override("application/run/main_scene")
		)
