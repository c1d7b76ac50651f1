extends RefCounted
## Decides for agents. This one asks their own _heuristic(); the others extend it.

const Actor := preload("../agent/actor.gd")

## Whether it is the trainer, which alone needs labels and an episode's last observation.
var trains := false


## Makes each of the actors act. All of them have observed already. Returns the steps taken.
func decide(actors: Array) -> int:
	for actor: Actor in actors:
		follow_heuristic(actor)
	return actors.size()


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
