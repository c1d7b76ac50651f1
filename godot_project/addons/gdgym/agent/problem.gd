extends RefCounted
## Words the errors in a scene's use of gdgym.
##
## They are ordinary engine errors, so a shipped game logs them and carries on. When gdgym started
## the game, an error with this prefix stops it.

const Blame := preload("blame.gd")

const PREFIX := "gdgym: "
## The server knows this error by its first sentence, and starts the game again with a window.
const NEEDS_DISPLAY := "A camera sensor needs a display. Run the game without --headless."
const REPORTED := &"_gdgym_reported"


## Logs a problem of a node. Only its first is logged, since most recur at every decision.
static func report(node: Node, text: String) -> void:
	if not node.has_meta(REPORTED):
		node.set_meta(REPORTED, true)
		raise("%s %s" % [name_of(node), text], node)


## Logs a problem, followed by the line of the developer's script that is at fault, if one is known.
static func raise(text: String, node: Node = null) -> void:
	var place := Blame.place(text, node)
	push_error(PREFIX + text + (" (%s)" % place if place else ""))


static func name_of(node: Node) -> String:
	var path := String(node.get_path()) if node.is_inside_tree() else String(node.name)
	return '"%s"' % path.trim_prefix("/root/")


static func list_actions(branches: Array) -> String:
	var parts := PackedStringArray()
	for branch: Dictionary in branches:
		parts.append("%s (%s, %d)" % [branch.name, branch.kind, branch.size])
	return ", ".join(parts) if parts else "nothing"


static func list_observations(observations: Array) -> String:
	var parts := PackedStringArray()
	for observation: Dictionary in observations:
		var bytes := ", bytes" if observation.dtype == "uint8" else ""
		var shape := Array(PackedInt32Array(observation.shape)).map(str)
		parts.append("%s (%s%s)" % [observation.name, " x ".join(shape), bytes])
	return ", ".join(parts) if parts else "nothing"


## What a behaviour observes and does, in words. Two specs fit if their words are equal.
static func describe(spec: Dictionary) -> String:
	return (
		"observes %s and does %s"
		% [list_observations(spec.observations), list_actions(spec.actions)]
	)
