extends SceneTree
## Times sensor readings, and prints each cost in microseconds as JSON. sensors.py runs it.
##
## Each argument is a case: "sensor,dimensions,arenas,characters in each,characters that read".

const Moment := preload("res://addons/gdgym/sensors/moment.gd")
const Space := preload("res://addons/gdgym/sensors/space.gd")

const SECONDS_PER_CASE := 0.3
const PIXELS_PER_METRE := 25.0
## The side of an arena with four characters, in metres. A larger crowd gets more room.
const SIDE := 16.0

var _flat := false


func _initialize() -> void:
	seed(1)
	for text in OS.get_cmdline_user_args():
		var parts := text.split(",")
		_flat = parts[1] == "2D"
		var world := Node.new()
		root.add_child(world)
		var sensors: Array[Node] = []
		for i in parts[2].to_int():
			sensors.append_array(_add_arena(world, i, parts[0], parts[3].to_int()))
		for i in 3:
			await physics_frame
		print(JSON.stringify({text: _time(sensors.slice(0, parts[4].to_int()))}))
		world.free()
	quit()


# The fastest round, which is the one least disturbed.
func _time(sensors: Array[Node]) -> float:
	var best := INF
	var until := Time.get_ticks_usec() + SECONDS_PER_CASE * 1e6
	var rounds := 0
	while rounds < 3 or Time.get_ticks_usec() < until:
		Moment.number += 1
		var began := Time.get_ticks_usec()
		for sensor in sensors:
			sensor.read()
		best = minf(best, Time.get_ticks_usec() - began)
		rounds += 1
	return best / sensors.size()


func _add_arena(world: Node, index: int, sensor: String, characters: int) -> Array[Node]:
	var side := SIDE * sqrt(characters / 4.0)
	var arena: Node = ClassDB.instantiate("Node2D" if _flat else "Node3D")
	_place(arena, Vector2(index & 31, index >> 5) * 100.0)
	arena.set_meta(Space.ARENA, true)
	for way: Vector2 in [Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]:
		var size := way.orthogonal().abs() * side + Vector2.ONE
		arena.add_child(_box("StaticBody", &"walls", way * side / 2.0, size))
	var sensors: Array[Node] = []
	for i in characters:
		var at := Vector2(randf() - 0.5, randf() - 0.5) * (side - 2.0)
		var character := _box("CharacterBody", &"characters", at, Vector2.ONE)
		sensors.append(_new_sensor(sensor, character, arena))
		character.add_child(sensors[-1])
		arena.add_child(character)
	world.add_child(arena)
	return sensors


func _box(type: String, group: StringName, at: Vector2, size: Vector2) -> Node:
	var suffix := "2D" if _flat else "3D"
	var body: Node = ClassDB.instantiate(type + suffix)
	var shape: Node = ClassDB.instantiate("CollisionShape" + suffix)
	var look: Node = ClassDB.instantiate("MeshInstance" + suffix)
	if _flat:
		shape.shape = RectangleShape2D.new()
		shape.shape.size = size * PIXELS_PER_METRE
		look.mesh = QuadMesh.new()
	else:
		shape.shape = BoxShape3D.new()
		shape.shape.size = Vector3(size.x, 2.0, size.y)
		look.mesh = BoxMesh.new()
	look.mesh.size = shape.shape.size
	body.add_child(shape)
	body.add_child(look)
	body.add_to_group(group)
	return _place(body, at)


func _place(node: Node, at: Vector2) -> Node:
	if _flat:
		node.position = at * PIXELS_PER_METRE
	else:
		node.position = Space.lift(at)
	return node


func _new_sensor(title: String, character: Node, arena: Node) -> Node:
	var kinds: Array[StringName] = [&"walls", &"characters"]
	var cases := {
		"rays": ["ray", {}],
		"rays with kinds": ["ray", {"kinds": kinds}],
		"direction": ["direction", {"target": arena}],
		"velocity": ["velocity", {}],
		"nearest": ["nearest", {"group": &"characters"}],
		"nearest with velocity": ["nearest", {"group": &"characters", "include_velocity": true}],
		"grid": ["grid", {"kinds": kinds}],
		"grid with shapes": ["grid", {"kinds": kinds, "collision_mask": 1}],
		"property": ["", {"target": character, "properties": ["velocity", "position:x"]}],
		"camera": ["camera", {}],
		"grayscale camera": ["camera", {"grayscale": true}],
	}
	var kind: String = cases[title][0]
	var file := "%s_sensor_%s" % [kind, "2d" if _flat else "3d"] if kind else "property_sensor"
	var sensor: Node = load("res://addons/gdgym/sensors/rl_%s.gd" % file).new()
	for property: String in cases[title][1]:
		sensor.set(property, cases[title][1][property])
	return sensor
