@tool
extends RefCounted
## Reads the developer's scripts as text, so that nothing in them is run.

const ADDON := "res://addons/gdgym/"


## A node's script and those that it extends, without the addon's.
static func scripts_of(node: Node) -> Array[Script]:
	var scripts: Array[Script] = []
	var script: Script = node.get_script()
	while script and not is_in_addon(script.resource_path):
		scripts.append(script)
		script = script.get_base_script()
	return scripts


static func is_in_addon(path: String) -> bool:
	return path.begins_with(ADDON)


## Where each method that the developer wrote for a node is, as "res://path.gd:LINE".
static func methods_of(node: Node) -> Dictionary[String, String]:
	var places: Dictionary[String, String] = {}
	var pattern := RegEx.create_from_string(r"(?m)^(?:@\w+(?:\(.*?\))? +)*func\s+(\w+)")
	for script in scripts_of(node):
		var source := script.source_code
		for found in pattern.search_all(source):
			var line := source.count("\n", 0, found.get_end()) + 1
			places.get_or_add(found.get_string(1), "%s:%d" % [script.resource_path, line])
	return places
