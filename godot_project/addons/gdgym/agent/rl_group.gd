@icon("../icons/group.svg")
class_name RLGroup
extends RLAgent
## Many agents in one node, which observe and act through whole arrays.
##
## Each member is an agent to the policy, with its own reward and memory, but costs no node and no
## call. The members share one episode. Override [method _observe_group] and [method _act_group] in
## place of the hooks for one agent. A group has no sensors.

const _GroupActor := preload("group_actor.gd")

## With a model or a heuristic, a decision is spread over ticks, this many members on each, and
## [method _act_group] follows the last. 0 means all at once.
@export_range(0, 1024, 1, "or_greater") var members_per_tick := 0

## How many members there are, numbered from 0. A change takes effect at an episode's first
## decision, so set it by [method RLAgent._begin_episode].
var size := 1
## The member that [method RLAgent._heuristic] is being asked about.
var member := 0


## Adds one amount to the reward of each of the members. [method RLAgent.add_reward] adds to all.
func add_rewards(members: PackedInt32Array, amounts: PackedFloat32Array) -> void:
	if _actor:
		(_actor as _GroupActor).add_rewards(members, amounts)


## Override to let only some members make the coming decision. Return their numbers, in rising
## order. An empty array means all.
func _choose_members() -> PackedInt32Array:
	return []


## Override to add each observation, with one row for each of the members.
func _observe_group(_members: PackedInt32Array, _observations: RLColumns) -> void:
	pass


## Override to forbid choices. Return 1 for each allowed choice and 0 for each forbidden one, over
## all the discrete branches, member by member. An empty array allows all.
func _mask_group(_members: PackedInt32Array) -> PackedByteArray:
	return []


## Override to add labels, which only the trainer sees. See [method RLAgent._add_training_labels].
func _label_group(_members: PackedInt32Array, _labels: RLColumns) -> void:
	pass


## Override to carry out a decision. The values are each member's [member RLAction.values] in turn.
func _act_group(_members: PackedInt32Array, _values: PackedFloat32Array) -> void:
	pass
