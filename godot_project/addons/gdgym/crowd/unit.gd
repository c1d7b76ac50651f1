extends RefCounted
## One unit on a board. A move is 0 for stay, then north, east, south and west.

const DistanceMap := preload("distance_map.gd")

const NONE := -1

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

## The moves that a policy would have it try first and second in the coming step, or NONE.
var first := NONE
var second := NONE
## Its next cell, while the shield works.
var target := NONE
## The number of the unit that pushed it or took the cell it wanted in the latest step, or NONE.
var hindered_by := NONE


func _init(start: int) -> void:
	cell = start
	goal = start
