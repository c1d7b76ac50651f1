extends SceneTree
## The main loop that gdgym starts a project with. It begins the session before the scene loads, so
## that a scene with a parse error, or with no agent, is reported too.

const Session := preload("session.gd")


func _init() -> void:
	Session.start(self)
