extends SceneTree
## Times the ONNX files named on the command line, and prints one line of JSON for each.

const Model := preload("res://inference/rl_model.gd")

const _ROUND_USEC: int = 2_000
const _TOTAL_USEC: int = 400_000


func _initialize() -> void:
	for path: String in OS.get_cmdline_user_args():
		var start: int = Time.get_ticks_usec()
		var model: Model = Model.load_file(path)
		var load_usec: int = Time.get_ticks_usec() - start
		if model == null:
			quit(1)
			return
		var times: Array[float] = _time_runs(model)
		var median: float = times[times.size() >> 1]
		print(JSON.stringify({"load": load_usec / 1e6, "run": median, "best_run": times[0]}))
	quit()


# The seconds that a run took in each of many short rounds, in ascending order.
func _time_runs(model: Model) -> Array[float]:
	var inputs: Dictionary = {}
	for name: String in model.input_sizes:
		var values: PackedFloat32Array = []
		for index: int in model.input_sizes[name]:
			values.append(randf_range(-1.0, 1.0))
		inputs[name] = values
	var count: int = 1
	while _time_round(model, inputs, count) < _ROUND_USEC:
		count *= 2
	var times: Array[float] = []
	var end: int = Time.get_ticks_usec() + _TOTAL_USEC
	while Time.get_ticks_usec() < end:
		times.append(_time_round(model, inputs, count) / 1e6 / count)
	times.sort()
	return times


func _time_round(model: Model, inputs: Dictionary, count: int) -> int:
	var start: int = Time.get_ticks_usec()
	for index: int in count:
		model.run(inputs)
	return Time.get_ticks_usec() - start
