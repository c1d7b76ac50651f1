@icon("../icons/team.svg")
class_name RLTeam
extends Node
## Agents that share rewards, and whose episodes end together.
##
## When one member times out, all are truncated. A member can still end its own episode alone, as
## when it dies and respawns. An agent may be in several teams.

## Comes once after the team's episode has ended, before any member's
## [method RLAgent._begin_episode], and once at the start. Reset what the members share here.
signal episode_beginning

## The agents. While the game runs, use [method add_member]. Freed ones drop out by themselves.
@export var members: Array[RLAgent] = []

var _between_episodes := true
var _timing_out := false


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		for member in _living():
			_watch(member)


## Adds an agent while the game runs. Does nothing if it is a member already.
func add_member(agent: RLAgent) -> void:
	if not _living().has(agent):
		members.append(agent)
		_watch(agent)


## Gives each member the whole amount.
func add_reward(amount: float) -> void:
	for member in _living():
		member.add_reward(amount)


## Ends every member's episode, because the team won or lost.
func end_episode() -> void:
	for member in _living():
		_between_episodes = _between_episodes or member.is_running()
		member.end_episode()


## Cuts every member's episode short.
func truncate_episode() -> void:
	for member in _living():
		_between_episodes = _between_episodes or member.is_running()
		member.truncate_episode()


func _watch(agent: RLAgent) -> void:
	if not agent.timed_out.is_connected(_on_member_timed_out):
		agent.timed_out.connect(_on_member_timed_out)
		agent.episode_beginning.connect(_on_member_beginning)


func _on_member_timed_out() -> void:
	if _timing_out:
		return
	_timing_out = true
	_between_episodes = true
	for member in _living():
		member._time_out()
	_timing_out = false


func _on_member_beginning() -> void:
	if _between_episodes:
		_between_episodes = false
		episode_beginning.emit()


func _living() -> Array[RLAgent]:
	members.assign(members.filter(is_instance_valid))
	return members
