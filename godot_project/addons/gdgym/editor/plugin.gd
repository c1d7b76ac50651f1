@tool
extends EditorPlugin
## Teaches the editor to treat `.onnx` files as resources.

const Hints := preload("hints/hints.gd")
const Launch := preload("../drivers/launch.gd")
const ModelImporter := preload("model_importer.gd")

var _importer: EditorImportPlugin


func _enter_tree() -> void:
	_importer = ModelImporter.new()
	add_import_plugin(_importer)
	add_child(Hints.new())


func _exit_tree() -> void:
	remove_import_plugin(_importer)
	_importer = null


func _run_scene(_scene: String, options: PackedStringArray) -> PackedStringArray:
	return Launch.play_options(options)
