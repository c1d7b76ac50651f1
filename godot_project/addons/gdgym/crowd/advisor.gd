extends "../drivers/gdgym_model_driver.gd"
## Asks a guided model what each unit should try, for as many units as there is time for.

const Hints := preload("hints.gd")
const Member := preload("member.gd")
const Unit := preload("unit.gd")

const SPEC := {
	"observations": [{"name": "hints", "shape": Hints.SHAPE, "dtype": "uint8"}],
	"actions":
	[
		{"name": "first", "kind": "discrete", "size": Hints.CHOICES},
		{"name": "second", "kind": "discrete", "size": Hints.CHOICES},
	],
}
const INPUTS: Dictionary[String, int] = {
	"obs_hints": Hints.CELLS * Hints.FEATURES, "noise": 2 * Hints.CHOICES, "mask": 2 * Hints.CHOICES
}

## What is wrong with the model, or an empty string. It must not be asked while there is something.
var problem := ""

var _noise := PackedFloat32Array()
# It carries on from step to step, so those that time ran out for come first in the next.
var _next := 0
var _visited := 0


func _init(network: RLModel) -> void:
	if not network.metadata.has(METADATA_KEY):
		problem = "was not exported by gdgym"
		return
	super(network)
	_noise.resize(INPUTS.noise)
	if _description != Problem.describe(SPEC):
		problem = "%s, where a guided model %s" % [_description, Problem.describe(SPEC)]
	elif model.input_sizes != INPUTS or model.output_sizes.get("action") != 2:
		problem = "has inputs or outputs that its own metadata does not describe"


## Call it after each step.
func follow_step() -> void:
	_visited = 0


## Works until all have been seen to or Time.get_ticks_usec() is past the deadline.
func work(members: Array[Member], hints: Hints, deadline: int) -> void:
	while _visited < members.size() and problem.is_empty() and Time.get_ticks_usec() <= deadline:
		_next %= members.size()
		var unit := members[_next].unit
		if hints.needs_policy(unit):
			if not unit.map.cover(unit.cell, Hints.REACH, deadline):
				return
			_ask(unit, hints)
		_next += 1
		_visited += 1


func _ask(unit: Unit, hints: Hints) -> void:
	if _samples:
		for i in _noise.size():
			_noise[i] = _gumbel(random)
	var outputs := model.run(
		{"obs_hints": _floats(hints.view(unit)), "noise": _noise, "mask": _floats(hints.mask(unit))}
	)
	var action: PackedFloat32Array = outputs.get("action", PackedFloat32Array([NAN, NAN]))
	for choice in action:
		if not (choice >= 0 and choice < Hints.CHOICES):
			problem = "gave an impossible action, so the file is damaged"
			return
	Hints.propose(unit, action[0], action[1])
