@tool
extends Node
## Shows the mistakes in the open scene, and offers the script templates. Add it to the plugin.
##
## Godot asks only tool scripts for configuration warnings, and an agent's script is not one. So
## this looks at the scene from outside.

const Banner := preload("banner.gd")
const Survey := preload("survey.gd")
const Templates := preload("templates.gd")
const Triangles := preload("triangles.gd")
const Usage := preload("usage.gd")

# No signal covers a script edited elsewhere, or a property of a node that is not a tool.
const SECONDS_BETWEEN_LOOKS := 0.5

var _banner := Banner.new()
var _triangles := Triangles.new()
var _usage := Usage.new()


func _init() -> void:
	var timer := Timer.new()
	timer.wait_time = SECONDS_BETWEEN_LOOKS
	timer.autostart = true
	timer.timeout.connect(_look)
	add_child(timer)
	add_child(_triangles)


func _enter_tree() -> void:
	Templates.install()
	(get_parent() as EditorPlugin).add_inspector_plugin(_banner)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_usage.forget)
	(get_parent() as EditorPlugin).scene_saved.connect(_usage.forget.unbind(1))


func _exit_tree() -> void:
	(get_parent() as EditorPlugin).remove_inspector_plugin(_banner)
	EditorInterface.get_resource_filesystem().filesystem_changed.disconnect(_usage.forget)
	(get_parent() as EditorPlugin).scene_saved.disconnect(_usage.forget.unbind(1))


func _look() -> void:
	var root := EditorInterface.get_edited_scene_root()
	var warnings: Dictionary[int, String] = {}
	if root:
		warnings = Survey.new(root, _usage).warnings()
	_triangles.display(warnings)
	_banner.display(warnings)
