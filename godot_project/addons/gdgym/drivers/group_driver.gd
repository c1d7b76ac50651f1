extends "driver.gd"
## Has groups decide member by member, with their own model or heuristic, over one tick or more.

const GroupActor := preload("../agent/group_actor.gd")

## The instance ids of the groups whose decision is under way. Each actor holds this driver, so
## holding them in turn would leak both.
var unfinished: Dictionary[int, bool] = {}


func decide(actors: Array) -> int:
	var steps := 0
	for actor: GroupActor in actors:
		actor.begin_decision()
		unfinished[actor.get_instance_id()] = true
		steps += actor.members.size()
	return steps


## Call on each tick.
func work() -> void:
	for id: int in unfinished.keys():
		var actor := instance_from_id(id) as GroupActor
		if actor == null or actor.retired or not actor.is_present():
			unfinished.erase(id)
		elif actor.is_active() and not actor.decide_members(actor.agent.members_per_tick):
			unfinished.erase(id)
