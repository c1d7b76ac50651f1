extends Node3D
## The field: who is on it, and where they may appear.

const HALF_SIZE := 9.0
const SAFE_DISTANCE := 6.0
const PILLAR_CLEARANCE := 2.2

@export var chasers: Array[Node3D]
@export var runners: Array[Node3D]
@export var pillars: Array[Node3D]


func _ready() -> void:
	RLStats.add(&"catches", 0)
	for runner in runners:
		runner.get_node("Agent").caught.connect($Chasers.add_reward.bind(1.0))


## A random place that is clear of the pillars, and not near any of these players.
func free_spot(away_from: Array[Node3D]) -> Vector3:
	var spot := Vector3(randf_range(-HALF_SIZE, HALF_SIZE), 0.0, randf_range(-HALF_SIZE, HALF_SIZE))
	var clear := true
	for player in away_from:
		clear = clear and spot.distance_to(player.position) >= SAFE_DISTANCE
	for pillar in pillars:
		clear = clear and spot.distance_to(pillar.position) >= PILLAR_CLEARANCE
	return spot if clear else free_spot(away_from)
