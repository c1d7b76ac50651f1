extends RefCounted
## What each agent remembers of its own past. All of it follows from what the agent saw and did.

const Lens := preload("lens.gd")
const Sight := preload("sight.gd")
const World := preload("world.gd")

const TRAIL_REACH := 4
## An agent has moved one cell at most, so this much was inside its previous window.
const ECHO_REACH := 3
const TRAIL_SHAPE: PackedInt32Array = [1, 2 * TRAIL_REACH + 1, 2 * TRAIL_REACH + 1]
const ECHO_SHAPE: PackedInt32Array = [1, 2 * ECHO_REACH + 1, 2 * ECHO_REACH + 1]
## The first visit takes a cell of the trail this far towards white, and later ones ever less, so
## that an agent which has circled for long can still tell the cells apart.
const VISIT := 0.3
## How many steps ago the places were that an agent remembers.
const LAGS: PackedInt32Array = [1, 2, 3, 6, 12, 32]
const LONGEST_WAIT := 64.0

const _PICTURE_OFFSET := Vector2.ONE * World.MARGIN
# In the trail: the cells above, right of, below and left of the agent.
const _TRAIL_SIDES: PackedInt32Array = [31, 41, 49, 39]

var _world: World
var _sight: Sight
var _trail_lens := Lens.new(-TRAIL_REACH, TRAIL_REACH)
var _echo_lens := Lens.new(-ECHO_REACH, ECHO_REACH)
var _trails: Array[Image] = []
var _crowd_before: Image
# Everyone's places, the latest first.
var _history: Array[PackedVector2Array] = []
# For each agent: its least distance to the goal, the step that it got there, and its latest move's.
var _records := PackedVector3Array()


func _init(world: World, sight: Sight) -> void:
	_world = world
	_sight = sight
	_crowd_before = sight.crowd_image.duplicate()
	_history.resize(LAGS[-1])
	_history.fill(world.places_before)
	var size := world.wall_image.get_size()
	for agent in world.cells.size():
		_trails.append(Image.create_empty(size.x, size.y, false, Image.FORMAT_L8))
		_records.append(Vector3(world.places[agent].distance_to(world.goals[agent]), 0, 0))


## Call after each step of the world, and before the sight's update.
func update() -> void:
	_crowd_before.copy_from(_sight.crowd_image)
	_history.pop_back()
	_history.push_front(_world.places_before)
	var before := _world.places_before
	var now := float(_world.steps)
	for agent in _world.movers:
		var left := Vector2i(before[agent] + _PICTURE_OFFSET)
		var trail := _trails[agent]
		var worn := trail.get_pixelv(left)
		trail.set_pixelv(left, worn.lerp(Color.WHITE, VISIT * (1.0 - worn.r)))
		var record := _records[agent]
		var distance := _world.places[agent].distance_to(_world.goals[agent])
		if distance < record.x:
			_records[agent] = Vector3(distance, now, now)
		else:
			_records[agent] = Vector3(record.x, record.y, now)


## How worn the agent's trail is where it stands, from 0 to 1. 0 once it has been on its goal.
func wear(agent: int) -> float:
	if _records[agent].x == 0.0:
		return 0.0
	return _trails[agent].get_pixelv(_world.places[agent] + _PICTURE_OFFSET).r


## Call after the sight has observed, which turns the agents.
func observe(agents: PackedInt32Array, observations: RLColumns) -> void:
	var places := _world.places
	var turns := _sight.turns
	var now := float(_world.steps)
	var earlier: Array[PackedVector2Array] = []
	for lag in LAGS:
		earlier.append(_history[lag - 1])
	var trails := PackedByteArray()
	var echoes := PackedByteArray()
	var pasts := PackedVector2Array()
	var freshest := PackedVector4Array()
	var occupants := _world.occupants
	var offsets := _world.offsets
	for agent in agents:
		var place := places[agent]
		var turn := turns[agent]
		var trail := _trail_lens.cut(_trails[agent], place, turn)
		trails.append_array(trail)
		echoes.append_array(_echo_lens.cut(_crowd_before, place, turn))
		var to_window := Lens.TURNS[turn].translated_local(-place)
		for then in earlier:
			pasts.append(to_window * then[agent])
		var cell := _world.cells[agent]
		var worn := Vector4()
		for side in 4:
			var is_wall := occupants[cell + offsets[(side + turn) % 4 + 1]] == World.WALL
			worn[side] = 256 if is_wall else trail[_TRAIL_SIDES[side]]
		var least := worn[worn.min_axis_index()]
		# 1 for each of the least visited ways. A network is slow to find that in the trail itself.
		freshest.append(Vector4.ONE - (worn - Vector4.ONE * least).sign())
		var record := _records[agent]
		var setback := maxf(place.distance_to(_world.goals[agent]) - record.x, 0.0)
		pasts.append(Vector2(setback, float(_world.outcomes[agent] == World.Outcome.COLLIDED)))
		pasts.append(Vector2(now - record.y, 4.0 * (now - record.z)).minf(LONGEST_WAIT))
	observations.add(&"trail", trails, TRAIL_SHAPE)
	observations.add(&"echo", echoes, ECHO_SHAPE)
	observations.add(&"freshest", freshest.to_byte_array().to_float32_array())
	observations.add(&"past", pasts.to_byte_array().to_float32_array())
