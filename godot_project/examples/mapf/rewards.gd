extends RefCounted
## PRIMAL's table of rewards. Staying on the goal earns nothing, unless the agent is blocking.

const World := preload("world.gd")

var move := RLParams.get_float("move_reward", -0.3)
var collision := RLParams.get_float("collision_reward", -2.0)
var wait := RLParams.get_float("wait_reward", -0.5)
var blocking := RLParams.get_float("blocking_reward", -2.0)
var finish := RLParams.get_float("finish_reward", 20.0)
## Not in the paper. Times the wear of its own trail, for an agent that has yet to find its goal.
var revisit := RLParams.get_float("revisit_reward", 0.0)


## What each of the agents earned by the latest step. `blockers` has 1 for each agent in the way.
func earned(
	world: World, agents: PackedInt32Array, blockers: PackedByteArray
) -> PackedFloat32Array:
	var amounts := PackedFloat32Array()
	for agent in agents:
		var outcome := world.outcomes[agent]
		if outcome == World.Outcome.MOVED:
			amounts.append(move)
		elif outcome == World.Outcome.COLLIDED:
			amounts.append(collision)
		elif world.places[agent] != world.goals[agent]:
			amounts.append(wait)
		else:
			amounts.append(blocking * blockers[agent])
	return amounts
