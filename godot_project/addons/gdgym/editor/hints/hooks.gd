@tool
extends RefCounted
## Finds the hooks that an agent's script lacks, misspells, or has in vain.

const OwnCode := preload("../../agent/own_code.gd")

const SHARED: Array[String] = ["_declare_actions", "_begin_episode", "_step_reward", "_heuristic"]
## These two lists are in step: a group has the second's hook in place of the first's.
const OF_AGENT: Array[String] = ["_act", "_observe", "_mask_actions", "_add_training_labels"]
const OF_GROUP: Array[String] = [
	"_act_group", "_observe_group", "_mask_group", "_label_group", "_choose_members"
]
const NEEDED := {
	"_declare_actions": "so it has no actions",
	"_act": "so its actions do nothing",
	"_act_group": "so its actions do nothing",
	"_observe_group": "so it observes nothing",
}
const LEAST_SIMILARITY := 0.75
# A near miss is far more likely when the agent cannot do without the hook.
const LEAST_SIMILARITY_IF_NEEDED := 0.6


## The code is that of the whole scene. A method that it calls is no slip.
static func problems(agent: Node, code: String) -> PackedStringArray:
	var found := PackedStringArray()
	var methods := OwnCode.methods_of(agent)
	var others := methods.keys().filter(
		func(method: String) -> bool:
			return not (method in SHARED + OF_AGENT + OF_GROUP or method.begins_with("_on_"))
	)
	for hook: String in SHARED + (OF_GROUP if agent is RLGroup else OF_AGENT):
		if methods.has(hook):
			continue
		var slips := others.filter(_is_slip.bind(hook, code))
		var at := OF_GROUP.find(hook)
		if at >= 0 and at < OF_AGENT.size() and methods.has(OF_AGENT[at]):
			found.append("has %s(), which a group never calls. Use %s()." % [OF_AGENT[at], hook])
		elif slips:
			found.append("has %s(), which is never called. Did you mean %s()?" % [slips[0], hook])
		elif NEEDED.has(hook):
			found.append("has no %s(), %s. Add it to its script." % [hook, NEEDED[hook]])
	return found


static func _is_slip(method: String, hook: String, code: String) -> bool:
	var least := LEAST_SIMILARITY_IF_NEEDED if NEEDED.has(hook) else LEAST_SIMILARITY
	if method.similarity(hook) < least and _letters(method) != _letters(hook):
		return false
	return RegEx.create_from_string(r"(?<!func )\b%s\b" % method).search(code) == null


# Equal for names that differ only by swapped letters, which similarity() rates low.
static func _letters(method: String) -> PackedByteArray:
	var letters := method.to_utf8_buffer()
	letters.sort()
	return letters
