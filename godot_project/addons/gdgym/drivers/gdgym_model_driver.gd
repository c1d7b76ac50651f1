extends "model_driver.gd"
## Drives with a model that gdgym exported. docs/file-formats.md describes the file.

const METADATA_KEY := "gdgym"
const FORMAT := 1
const MAX_PERIOD := 1 << 20
const CARD := {
	"format": 0.0,
	"sample": false,
	"behavior":
	{
		"name": "",
		"period": 0.0,
		"observations": [{"name": "", "shape": [0.0], "dtype": ""}],
		"actions": [{"name": "", "kind": "", "size": 0.0}],
	},
}

var _description := "has metadata that is damaged, or comes from a newer gdgym"
var _memory_size := 0
# For each value of the noise, whether it is for a choice.
var _noise_is_gumbel := PackedByteArray()


func _init(network: RLModel) -> void:
	super(network)
	var json := JSON.new()
	if json.parse(model.metadata[METADATA_KEY]) != OK or not _is_like(json.data, CARD):
		return
	var spec: Dictionary = json.data.behavior
	if json.data.format == FORMAT and spec.period >= 0 and spec.period <= MAX_PERIOD:
		behavior = spec.name
		period = spec.period
		_samples = json.data.sample
		_description = Problem.describe(spec)
		_memory_size = model.input_sizes.get("memory", 0)


func distribution(
	_actions: RLActionSpec, readings: Array, memory: PackedFloat32Array
) -> PackedFloat32Array:
	var inputs := {}
	for input in model.input_sizes:
		var at := inputs.size()
		var values := _floats(readings[at]) if at < readings.size() else PackedFloat32Array()
		if input == "memory":
			values = memory.duplicate()
		values.resize(model.input_sizes[input])
		inputs[input] = values
	return model.run(inputs).get("distribution", PackedFloat32Array())


func _mismatch(actor: Actor) -> String:
	if Problem.describe(actor.spec()) != _description:
		return _description
	_noise_is_gumbel.clear()
	for branch in actor.actions.branches:
		for i: int in branch.size:
			_noise_is_gumbel.append(int(branch.kind == "discrete"))
	actor.memory.resize(_memory_size)
	var sizes := _inputs(actor, null).map(
		func(input: PackedFloat32Array) -> int: return input.size()
	)
	var outputs := model.output_sizes.values()
	var wired: bool = (
		sizes == model.input_sizes.values() and outputs[0] == actor.actions.idle.size()
	)
	if not wired or (_memory_size > 0 and outputs[-1] != _memory_size):
		return "has inputs or outputs that its own metadata does not describe"
	return ""


func _run(actor: Actor, generator: RandomNumberGenerator) -> PackedFloat32Array:
	var outputs := model.run_ordered(_inputs(actor, generator))
	if outputs.is_empty():
		return []
	if _memory_size > 0:
		actor.memory = outputs[-1]
	return outputs[0]


func _inputs(actor: Actor, generator: RandomNumberGenerator) -> Array[PackedFloat32Array]:
	var inputs: Array[PackedFloat32Array] = []
	for reading: Variant in actor.observer.readings:
		inputs.append(reading if reading is PackedFloat32Array else _floats(reading))
	var noise := PackedFloat32Array()
	noise.resize(_noise_is_gumbel.size())
	if generator:
		for i in noise.size():
			noise[i] = _gumbel(generator) if _noise_is_gumbel[i] else generator.randfn()
	inputs.append(noise)
	if actor.actions.choice_count > 0:
		inputs.append(_floats(actor.mask.allowed))
	if _memory_size > 0:
		inputs.append(actor.memory)
	return inputs


# Release builds do not check types or keys, so the whole shape is checked before any of it is used.
static func _is_like(value: Variant, pattern: Variant) -> bool:
	if typeof(value) != typeof(pattern):
		return false
	if pattern is Array:
		return value.all(func(item: Variant) -> bool: return _is_like(item, pattern[0]))
	if pattern is Dictionary:
		return pattern.keys().all(
			func(k: String) -> bool: return _is_like(value.get(k), pattern[k])
		)
	return true
