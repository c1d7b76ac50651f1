extends RefCounted
## PRIMAL's observation: a window of four channels, and the way to the goal.

const Lens := preload("lens.gd")
const World := preload("world.gd")

const LOW := -5
const HIGH := 4
const SIDE := HIGH - LOW + 1
const AREA := SIDE * SIDE
const CENTRE := -LOW * (SIDE + 1)
const SHAPE: PackedInt32Array = [4, SIDE, SIDE]
const MAX_DISTANCE := 75.0
const ON := 255

const _LOWEST := Vector2(LOW, LOW)
const _HIGHEST := Vector2(HIGH, HIGH)
const _TO_INDEX := Vector2(1, SIDE)
const _PICTURE_OFFSET := Vector2.ONE * World.MARGIN

## For each agent, which way its view and its moves are turned. See lens.gd.
var turns := PackedByteArray()
## The grid as a picture: white for an agent.
var crowd_image: Image

var _world: World
var _turning: bool
var _lens := Lens.new(LOW, HIGH)
var _blank := PackedByteArray()
# By turn, then by index in the window: the difference in cell from the agent.
var _offsets: Array[PackedInt32Array] = []


## With `turning`, each view is turned so that the goal is up, or up and to the left. A policy then
## learns one case where it would have to learn four.
func _init(world: World, turning: bool) -> void:
	_world = world
	_turning = turning
	turns.resize(world.cells.size())
	_blank.resize(2 * AREA)
	crowd_image = world.wall_image.duplicate()
	crowd_image.fill(Color.BLACK)
	for place in world.places:
		crowd_image.set_pixelv(place + _PICTURE_OFFSET, Color.WHITE)
	for turn in Lens.TURNS:
		var across := int((Vector2.RIGHT * turn).dot(Vector2(1, world.stride)))
		var down := int((Vector2.DOWN * turn).dot(Vector2(1, world.stride)))
		_offsets.append(PackedInt32Array())
		for y in range(LOW, HIGH + 1):
			_offsets[-1].append_array(
				range(y * down + LOW * across, y * down - LOW * across, across)
			)


## Call after each step of the world.
func update() -> void:
	var before := _world.places_before
	var places := _world.places
	for agent in _world.movers:
		crowd_image.set_pixelv(before[agent] + _PICTURE_OFFSET, Color.BLACK)
	for agent in _world.movers:
		crowd_image.set_pixelv(places[agent] + _PICTURE_OFFSET, Color.WHITE)


## The other agents in an agent's window, as it was last turned.
func visible_to(agent: int) -> PackedInt32Array:
	var crowd := _lens.cut(crowd_image, _world.places[agent], turns[agent])
	var offsets := _offsets[turns[agent]]
	var others := PackedInt32Array()
	var at := crowd.find(ON)
	while at >= 0:
		if at != CENTRE:
			others.append(_world.occupants[_world.cells[agent] + offsets[at]])
		at = crowd.find(ON, at + 1)
	return others


func observe(agents: PackedInt32Array, observations: RLColumns) -> void:
	var places := _world.places
	var goals := _world.goals
	var occupants := _world.occupants
	var windows := PackedByteArray()
	var ways := PackedVector3Array()
	for agent in agents:
		var place := places[agent]
		var way := goals[agent] - place
		if _turning and way:
			if way.y < 0.0:
				turns[agent] = 1 if way.x > 0.0 else 0
			elif way.y > 0.0:
				turns[agent] = 3 if way.x < 0.0 else 2
			else:
				turns[agent] = 1 if way.x > 0.0 else 3
		var turn := turns[agent]
		var to_window := Lens.TURNS[turn].translated_local(-place)
		way = to_window * goals[agent]
		var marks := _blank.duplicate()
		if way == way.clamp(_LOWEST, _HIGHEST):
			marks[CENTRE + int(way.dot(_TO_INDEX))] = ON
		var crowd := _lens.cut(crowd_image, place, turn)
		crowd[CENTRE] = 0
		var cell := _world.cells[agent]
		var offsets := _offsets[turn]
		var at := crowd.find(ON)
		while at >= 0:
			var theirs := to_window * goals[occupants[cell + offsets[at]]]
			marks[AREA + CENTRE + int(theirs.clamp(_LOWEST, _HIGHEST).dot(_TO_INDEX))] = ON
			at = crowd.find(ON, at + 1)
		windows.append_array(_lens.cut(_world.wall_image, place, turn))
		windows.append_array(crowd)
		windows.append_array(marks)
		var unit := way.normalized()
		ways.append(Vector3(unit.x, unit.y, minf(way.length(), MAX_DISTANCE)))
	observations.add(&"turned_window" if _turning else &"window", windows, SHAPE)
	observations.add(&"goal", ways.to_byte_array().to_float32_array())
