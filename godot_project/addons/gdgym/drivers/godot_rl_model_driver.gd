extends "model_driver.gd"
## Drives with a model that has no metadata, laid out as godot-rl exports it.
##
## Its input is all the agent's observations, joined. Its first output holds the branches in order:
## logits for a discrete one, and means for a continuous one. From RLlib, the logarithms of the
## standard deviations follow each branch's means. A trainer with only continuous actions gives
## one number for a choice between two, which is above 0 for the second.

# godot-rl's files take this input, and hand it back untouched.
const UNUSED_INPUT := "state_ins"

var _input_names: Array[String] = []
var _output_size := 0


func _init(network: RLModel) -> void:
	super(network)
	_input_names.assign(model.input_sizes.keys())
	_input_names.erase(UNUSED_INPUT)
	_output_size = model.output_sizes.get("output", model.output_sizes.values()[0])


func distribution(
	actions: RLActionSpec, readings: Array, _memory: PackedFloat32Array
) -> PackedFloat32Array:
	var output := _output(actions, readings)
	var kept := PackedFloat32Array()
	var at := 0
	for branch in actions.branches:
		kept.append_array(output.slice(at, at + branch.size))
		at += branch.size * (1 if branch.kind == "discrete" else _values_per_mean(actions))
	return kept


func _mismatch(actor: Actor) -> String:
	if _input_names.size() != 1:
		return "has no gdgym metadata, and %d inputs where one is needed" % _input_names.size()
	var input_size := model.input_sizes[_input_names[0]]
	if (
		_joined(actor.observer.readings).size() == input_size
		and _values_per_mean(actor.actions) > 0
	):
		return ""
	return "takes %d values and gives %d" % [input_size, _output_size]


func _run(actor: Actor, generator: RandomNumberGenerator) -> PackedFloat32Array:
	var output := _output(actor.actions, actor.observer.readings)
	if output.is_empty():
		return []
	var stride := _values_per_mean(actor.actions)
	var values := PackedFloat32Array()
	var at := 0
	for branch in actor.actions.branches:
		var size: int = branch.size
		if branch.kind == "discrete":
			values.append(_choose(output.slice(at, at + size), branch.name, actor.mask, generator))
			at += size
			continue
		for i in size:
			var value := output[at + i]
			if generator and stride == 2:
				value += generator.randfn() * exp(output[at + size + i])
			values.append(clampf(value, -1.0, 1.0))
		at += size * stride
	return values


func _output(actions: RLActionSpec, readings: Array) -> PackedFloat32Array:
	var unused := PackedFloat32Array()
	unused.resize(model.input_sizes.get(UNUSED_INPUT, 0))
	var outputs := model.run({_input_names[0]: _joined(readings), UNUSED_INPUT: unused})
	if outputs.is_empty():
		return []
	var output: PackedFloat32Array = outputs.get("output", outputs.values()[0])
	if _has_signs(actions):
		output = output.duplicate()
		var added := 0
		for slot: Vector3i in actions.discrete_slots.values():
			output.insert(slot.x + added, 0.0)  # The first choice's logit.
			added += 1
	return output


func _has_signs(actions: RLActionSpec) -> bool:
	return (
		_output_size == actions.idle.size()
		and actions.discrete_slots.values().all(func(slot: Vector3i) -> bool: return slot.y == 2)
	)


# 1 for means alone, 2 with deviations, and 0 if the output fits neither.
func _values_per_mean(actions: RLActionSpec) -> int:
	if _has_signs(actions):
		return 1
	var means := actions.idle.size() - actions.discrete_slots.size()
	return [means, 2 * means].find(_output_size - actions.choice_count) + 1


# Gives -1 if no logit is a number.
static func _choose(
	logits: PackedFloat32Array, branch: String, mask: RLActionMask, generator: RandomNumberGenerator
) -> int:
	var best := -1
	var best_score := -INF
	for choice in logits.size():
		var score := logits[choice] + (_gumbel(generator) if generator else 0.0)
		if score > best_score and mask.is_allowed(branch, choice):
			best = choice
			best_score = score
	return best


static func _joined(readings: Array) -> PackedFloat32Array:
	var joined := PackedFloat32Array()
	for reading: Variant in readings:
		joined.append_array(_floats(reading))
	return joined
