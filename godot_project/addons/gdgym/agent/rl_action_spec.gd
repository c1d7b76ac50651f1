class_name RLActionSpec
extends RefCounted
## What an agent can do: an ordered list of named branches.
##
## Fill it in [method RLAgent._declare_actions].

## One entry for each branch, with its [code]name[/code], [code]kind[/code] and [code]size[/code].
var branches: Array[Dictionary] = []
## The values of the action that does nothing, one for each number in an action.
var idle := PackedFloat32Array()
## False once a discrete branch has no idle choice.
var has_idle := true
## How many choices all the discrete branches have together.
var choice_count := 0
## What is wrong with the declarations so far, or an empty string.
var problem := ""

## For each continuous branch, its first index in an action, and its size.
var continuous_slots: Dictionary[StringName, Vector2i] = {}
## For each discrete branch, its index in an action, its size, and its first index in a mask.
var discrete_slots: Dictionary[StringName, Vector3i] = {}


## Declares [param size] numbers, each from -1 to 1.
func continuous(branch: StringName, size := 1) -> void:
	if _add(branch, "continuous", size):
		continuous_slots[branch] = Vector2i(idle.size(), size)
		idle.resize(idle.size() + size)


## Declares one choice, from 0 to [param choices] - 1. If one of them means "do nothing", give it as
## [param idle_choice]: it is applied between episodes.
func discrete(branch: StringName, choices: int, idle_choice := -1) -> void:
	if idle_choice >= choices:
		problem = 'the idle choice of "%s" is not one of its %d choices' % [branch, choices]
	elif _add(branch, "discrete", choices):
		discrete_slots[branch] = Vector3i(idle.size(), choices, choice_count)
		choice_count += choices
		idle.append(maxi(idle_choice, 0))
		has_idle = has_idle and idle_choice >= 0


func _add(branch: StringName, kind: String, size: int) -> bool:
	if continuous_slots.has(branch) or discrete_slots.has(branch):
		problem = 'it declares the action "%s" twice' % branch
	elif size < 1:
		problem = 'the action "%s" has size %d, and needs at least 1' % [branch, size]
	else:
		branches.append({"name": String(branch), "kind": kind, "size": size})
		return true
	return false
