extends Node
## Runs the cases in cases.json through RLModel, and writes what happened to results.json.


class ErrorLog:
	extends Logger

	var errors: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		errors.append(code + rationale)

	func _log_message(message: String, error: bool) -> void:
		if error:
			errors.append(message)


func _ready() -> void:
	var folder: String = OS.get_cmdline_user_args()[0]
	var error_log: ErrorLog = ErrorLog.new()
	OS.add_logger(error_log)
	var results: Array = []
	for case: Dictionary in JSON.parse_string(
		FileAccess.get_file_as_string(folder + "/cases.json")
	):
		error_log.errors = []
		var result: Dictionary = _run_case(case, folder)
		result["errors"] = error_log.errors
		results.append(result)
	OS.remove_logger(error_log)
	var file: FileAccess = FileAccess.open(folder + "/results.json", FileAccess.WRITE)
	file.store_string(JSON.stringify(results, "", false))
	file.close()
	get_tree().quit()


func _run_case(case: Dictionary, folder: String) -> Dictionary:
	var model: RLModel = _load(case["path"], case["how"], folder)
	if model == null:
		return {"loaded": false}
	var rows: Array = []
	for encoded: Dictionary in case["rows"]:
		rows.append(_decode(encoded))
	if case["how"] == "zeros":
		rows.append(_zeros(model))
	var outputs: Array = []
	for row: Dictionary in rows:
		outputs.append(_run_ordered(model, row) if case["how"] == "ordered" else model.run(row))
		if case["how"] == "scribble":
			_scribble(outputs[-1])
			outputs[-1] = model.run(row)
	return {
		"loaded": true,
		"input_sizes": model.input_sizes,
		"output_sizes": model.output_sizes,
		"metadata": model.metadata,
		# Encoded only now, so that a run which overwrote an earlier result would show.
		"outputs": outputs.map(_encode),
	}


func _load(path: String, how: String, folder: String) -> RLModel:
	if how == "bytes":
		return RLModel.load_bytes(FileAccess.get_file_as_bytes(path), "from memory")
	if how == "saved":
		ResourceSaver.save(RLModel.load_file(path), folder + "/saved.res")
		return ResourceLoader.load(folder + "/saved.res", "", ResourceLoader.CACHE_MODE_IGNORE)
	return RLModel.new() if how == "blank" else RLModel.load_file(path)


func _run_ordered(model: RLModel, row: Dictionary) -> Dictionary:
	var inputs: Array[PackedFloat32Array] = []
	inputs.assign(row.values())
	var outputs: Dictionary = {}
	for values: PackedFloat32Array in model.run_ordered(inputs):
		outputs[model.output_sizes.keys()[outputs.size()]] = values
	return outputs


func _scribble(outputs: Dictionary) -> void:
	for values: PackedFloat32Array in outputs.values():
		values.fill(-99.0)


func _zeros(model: RLModel) -> Dictionary:
	var row: Dictionary = {}
	for input_name: String in model.input_sizes:
		var values: PackedFloat32Array = []
		values.resize(model.input_sizes[input_name])
		row[input_name] = values
	return row


# Arrays travel as hexadecimal, since JSON has no NaN. Anything else is passed on as it is.
func _decode(encoded: Dictionary) -> Dictionary:
	var row: Dictionary = encoded.duplicate()
	for key: String in row:
		if row[key] is String:
			row[key] = str(row[key]).hex_decode().to_float32_array()
	return row


func _encode(row: Dictionary) -> Dictionary:
	var encoded: Dictionary = {}
	for key: String in row:
		var values: PackedFloat32Array = row[key]
		encoded[key] = values.to_byte_array().hex_encode()
	return encoded
