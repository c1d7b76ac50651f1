@tool
extends EditorPlugin
## Adds the Training panel, and teaches the editor to treat `.onnx` files as resources.

const Hints := preload("hints/hints.gd")
const Launch := preload("../drivers/launch.gd")
const ModelImporter := preload("model_importer.gd")
const Remote := preload("remote.gd")

var _importer: EditorImportPlugin
var _dock: EditorDock


func _enter_tree() -> void:
	_importer = ModelImporter.new()
	add_import_plugin(_importer)
	add_child(Hints.new())
	Remote.add_settings()
	# Not preloaded, so that imports and exports do not wait for it to compile.
	if DisplayServer.get_name() != "headless":
		_dock = load("res://addons/gdgym/editor/panel/dock.gd").new()
		add_dock(_dock)


func _exit_tree() -> void:
	remove_import_plugin(_importer)
	_importer = null
	if _dock:
		remove_dock(_dock)
		_dock.free()


func _run_scene(_scene: String, options: PackedStringArray) -> PackedStringArray:
	if Launch.waiting() or Remote.invite_godot_rl() or Remote.invite():
		return PackedStringArray(["--fixed-fps", "60", Launch.FIXED_FPS_MARKER]) + options
	return options
