extends RefCounted
## Finds the line of the developer's code that an error is about. It works from the call stack, so
## it costs nothing until there is an error. Release builds keep no stack, and get no line.

const OwnCode := preload("own_code.gd")

## The addon's functions that check a hook's result after it has returned. For each: words that
## the error has if it is about the hook, then the hook's names.
const CHECKS := {
	"prepare": ["_declare_actions", "_declare_actions"],
	"observe": [r'"observe"|_observe\(', "_observe"],
	"observe_members": ["", "_observe_group"],
	"_read": ["choose", "_choose_members"],
	"_read_labels": ["", "_label_group", "_add_training_labels"],
	"_take_shape": ["", "get_shape"],
	"_take_step_reward": ["", "_step_reward"],
	"_update_mask": ["", "_mask_group", "_mask_actions"],
}


## Returns "res://path.gd:LINE", or an empty string. The node is the one with the problem, if any.
static func place(text: String, node: Node) -> String:
	for stack in Engine.capture_script_backtraces():
		for i in stack.get_frame_count():
			var file := stack.get_frame_file(i)
			if file.begins_with("res://") and not OwnCode.is_in_addon(file):
				return "%s:%d" % [file, stack.get_frame_line(i)]
			var check: Array = CHECKS.get(stack.get_frame_function(i), [])
			if node and check:
				var is_about_hook := RegEx.create_from_string(check[0]).search(text) != null
				return _hook(node, check.slice(1)) if is_about_hook else ""
	return ""


# If the hook is missing, the top of the script is where to start.
static func _hook(node: Node, hooks: Array) -> String:
	var methods := OwnCode.methods_of(node)
	for hook: String in hooks:
		if methods.has(hook):
			return methods[hook]
	var scripts := OwnCode.scripts_of(node)
	return scripts[0].resource_path + ":1" if scripts and scripts[0].resource_path else ""
