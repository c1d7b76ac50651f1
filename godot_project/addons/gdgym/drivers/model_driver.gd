extends "driver.gd"
## Decides with one model that gdgym exported. docs/file-formats.md describes the file.

const Problem := preload("../agent/problem.gd")

const FORMAT := 1

## The behaviour that the model was trained for. Empty if the model cannot be used.
var spec := {}

var _model: RLModel
var _samples := false
var _has_memory := false
var _random := RandomNumberGenerator.new()


func _init(model: RLModel) -> void:
	_model = model
	var json := JSON.new()
	var card: Variant = json.data if json.parse(model.metadata.get("gdgym", "")) == OK else null
	if not card is Dictionary or card.get("format") != FORMAT:
		Problem.raise("The model was not exported by this version of gdgym.")
		return
	spec = card.behavior
	_samples = card.sample
	_has_memory = model.input_sizes.has("memory")


func set_seed(value: int) -> void:
	_random.seed = value


func decide(actors: Array) -> void:
	for actor: Actor in actors:
		if actor.usable and (actor.fits or _fit(actor)):
			actor.act(_run(actor))
		else:
			follow_heuristic(actor)


func _fit(actor: Actor) -> bool:
	if spec.is_empty():
		return false
	var own := Problem.describe(actor.spec())
	actor.fits = own == Problem.describe(spec)
	if not actor.fits:
		var text := "%s, but its model %s. Train it again, or undo the change to the agent."
		Problem.report(actor.agent, text % [own, Problem.describe(spec)])
	return actor.fits


func _run(actor: Actor) -> PackedFloat32Array:
	var inputs: Array[PackedFloat32Array] = []
	for reading: Variant in actor.observer.readings:
		inputs.append(reading if reading is PackedFloat32Array else Array(reading))
	inputs.append(_noise(actor.actions))
	if actor.actions.choice_count > 0:
		inputs.append(PackedFloat32Array(Array(actor.mask.allowed)))
	if _has_memory:
		actor.memory.resize(_model.input_sizes["memory"])
		inputs.append(actor.memory)
	var outputs := _model.run_ordered(inputs)
	if _has_memory:
		actor.memory = outputs[-1]
	return outputs[0]


# Normal noise for continuous values, and Gumbel noise for choices. Zeros give the best action.
func _noise(actions: RLActionSpec) -> PackedFloat32Array:
	var noise := PackedFloat32Array()
	for branch in actions.branches:
		for i: int in branch.size:
			if not _samples:
				noise.append(0.0)
			elif branch.kind == "continuous":
				noise.append(_random.randfn())
			else:
				noise.append(-log(-log(clampf(_random.randf(), 1e-9, 1.0 - 1e-7))))
	return noise
