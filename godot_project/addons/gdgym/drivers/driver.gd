extends RefCounted
## Decides for agents. This one asks their own _heuristic(); the others extend it.

const Actor := preload("../agent/actor.gd")

## Whether to spend a reading on the state in which an episode ended.
var needs_last_observation := false


## Makes each of the actors act. All of them have observed already.
func decide(actors: Array) -> void:
	for actor: Actor in actors:
		follow_heuristic(actor)


## Learns that the actor's episode is over.
func end(_actor: Actor) -> void:
	pass


static func follow_heuristic(actor: Actor) -> void:
	if not actor.is_present():
		return
	actor.action.values = actor.actions.idle.duplicate()
	actor.agent._heuristic(actor.action)
	if actor.actions.choice_count == 0 or actor.mask.correct(actor.action.values):
		actor.act(actor.action.values)
