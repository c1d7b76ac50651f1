extends RefCounted
## One agent's observations and actions, in the shapes that godot-rl's wrappers take.
##
## Each image has a key of its own. All else is joined in order, as a model from godot-rl is fed.

const VECTOR := "obs"
## godot-rl takes every key with "2d" in it for an image.
const IMAGE_SUFFIX := "_2d"

var observation_space := {}
var action_space := {}

# For each observation.
var _keys := PackedStringArray()


func _init(spec: Dictionary) -> void:
	for entry: Dictionary in spec.observations:
		var shape := Array(entry.shape)
		if entry.dtype == "uint8" and shape.size() == 3:
			_keys.append(entry.name + IMAGE_SUFFIX)
			observation_space[_keys[-1]] = {"space": "box", "size": shape}
		else:
			_keys.append(VECTOR)
			var vector: Dictionary = observation_space.get_or_add(
				VECTOR, {"space": "box", "size": [0]}
			)
			vector.size[0] += shape.reduce(func(a: int, b: int) -> int: return a * b)
	# Gymnasium 1.0 sorts the branches by name, and a model's outputs would follow that order.
	var names: Array = spec.actions.map(func(branch: Dictionary) -> String: return branch.name)
	var sorted := names.duplicate()
	sorted.sort()
	for branch: Dictionary in spec.actions:
		var number := str(action_space.size()).pad_zeros(str(names.size()).length())
		var key: String = branch.name if names == sorted else "%s_%s" % [number, branch.name]
		action_space[key] = {"action_type": branch.kind, "size": branch.size}


func images() -> Dictionary:
	var found := observation_space.duplicate()
	found.erase(VECTOR)
	return found


func encode(readings: Array) -> Dictionary:
	var observation := {}
	var vector := PackedFloat32Array()
	for i in _keys.size():
		if _keys[i] == VECTOR:
			vector.append_array(
				Array(readings[i]) if readings[i] is PackedByteArray else readings[i]
			)
		else:
			observation[_keys[i]] = readings[i].hex_encode()
	if vector:
		observation[VECTOR] = vector
	return observation


## Appends the action's values. False if it is not an action of this space.
func decode(action: Variant, values: PackedFloat32Array) -> bool:
	if not action is Dictionary:
		return false
	for branch: String in action_space:
		var size: int = action_space[branch].size
		var discrete: bool = action_space[branch].action_type == "discrete"
		var given: Variant = action.get(branch)
		var numbers: Array = given if given is Array else [given]
		if numbers.size() != (1 if discrete else size):
			return false
		for number: Variant in numbers:
			if not number is float or (discrete and number != clampi(int(number), 0, size - 1)):
				return false
			values.append(number if discrete else clampf(number, -1.0, 1.0))
	return true
