@tool
extends EditorImportPlugin
## Imports an `.onnx` file as an [RLModel], so that scenes can refer to it and exports include it.


func _get_importer_name() -> String:
	return "gdgym.onnx"


func _get_visible_name() -> String:
	return "RLModel"


func _get_recognized_extensions() -> PackedStringArray:
	return ["onnx"]


func _get_save_extension() -> String:
	return "res"


func _get_resource_type() -> String:
	return "Resource"


func _get_import_options(_path: String, _preset: int) -> Array[Dictionary]:
	return []


func _import(
	source: String,
	save_path: String,
	_options: Dictionary,
	_platform_variants: Array[String],
	_generated: Array[String]
) -> Error:
	return ResourceSaver.save(RLModel.import_file(source), save_path + ".res")
