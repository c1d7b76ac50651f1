extends "driver.gd"
## Has groups decide member by member, with their own model or heuristic, over one tick or more.

const GroupActor := preload("../agent/group_actor.gd")

## The groups whose decision is under way.
var unfinished: Dictionary[GroupActor, bool] = {}


func decide(actors: Array) -> int:
	var steps := 0
	for actor: GroupActor in actors:
		actor.begin_decision()
		unfinished[actor] = true
		steps += actor.members.size()
	return steps


## Call on each tick.
func work() -> void:
	for actor: GroupActor in unfinished.keys():
		if actor.retired or not actor.is_present():
			unfinished.erase(actor)
		elif actor.is_active() and not actor.decide_members(actor.agent.members_per_tick):
			unfinished.erase(actor)
