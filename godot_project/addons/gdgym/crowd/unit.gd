extends RefCounted
## One unit on a board. A move is 0 for stay, then north, east, south and west.

const DistanceMap := preload("distance_map.gd")

const NONE := -1
const MAX_STRAIN := 40.0
const FULL_ALLOWANCE := 16.0

## For its owner's use.
var number := 0
var cell: int
var goal: int
## What it steers by. Null until there is one: it then stays, unless it is pushed.
var map: DistanceMap
## Bit m - 1 is set if move m takes it nearer to its goal.
var ways := 0
## Its place in the order of priority, where 0 comes first.
var rank := 0
## Its least distance since it was last on its goal, and the steps since that fell.
var best := DistanceMap.UNSEEN
var stalled := 0
## Rises with each step that brings no progress, and falls slowly with the others.
var strain := 0.0
## The steps of delay that a policy may still spend on waits and detours. Progress earns more.
var allowance := FULL_ALLOWANCE

## A policy's moves for the coming step, or NONE. Both break ties between cells that are equally
## near the goal. The first is tried before all others if the unit may stray.
var first := NONE
var second := NONE
## Its next cell, while the shield works.
var target := NONE
## The number of the unit that pushed it or took the cell it wanted in the latest step, or NONE.
var hindered_by := NONE


func _init(start: int) -> void:
	cell = start
	goal = start


func leads_on(move: int) -> bool:
	return move > 0 and ways >> (move - 1) & 1 == 1


func may_stray() -> bool:
	return cell != goal and allowance >= 2.0
