extends Node2D
## Draws a world in four calls, with one unit to a cell. Within a step, the shaders do the moving.

## Each agent's trail is a ring of this many pieces, of which every step replaces the oldest.
const TRAIL_STEPS := 12
## Neighbours in number get hues far apart.
const GOLDEN_TURN := 0.618034
const HIDDEN := Transform2D(Vector2.ZERO, Vector2.ZERO, Vector2.ZERO)

## The step that is shown, and how many are on their goals after it.
var step := 0
var arrived := 0
## How much of that step has been walked. Past 1, only the trails go on fading.
var progress := 1.0:
	set(value):
		progress = value
		for layer: CanvasItem in [_goals, _trails, _agents]:
			layer.material.set_shader_parameter(&"progress", value)

var _colors := PackedColorArray()

@onready var _ground: Sprite2D = $Ground
@onready var _goals: MultiMeshInstance2D = $Goals
@onready var _trails: MultiMeshInstance2D = $Trails
@onready var _agents: MultiMeshInstance2D = $Agents


## `walls` is white for a wall. Follow it with show_step().
func show_world(walls: Image, count: int) -> void:
	_ground.texture = ImageTexture.create_from_image(walls)
	_goals.multimesh = _squares(count)
	_agents.multimesh = _squares(count)
	_trails.multimesh = _squares(count * TRAIL_STEPS)
	_trails.material.set_shader_parameter(&"pieces", TRAIL_STEPS)
	_colors.clear()
	for agent in count:
		_colors.append(Color.from_ok_hsl(fmod(0.68 + agent * GOLDEN_TURN, 1.0), 0.92, 0.72))
		_goals.multimesh.set_instance_color(agent, _colors[agent])
		_agents.multimesh.set_instance_color(agent, _colors[agent])
	for piece in count * TRAIL_STEPS:
		_trails.multimesh.set_instance_transform_2d(piece, HIDDEN)
	progress = 1.0


func show_walls(walls: Image) -> void:
	(_ground.texture as ImageTexture).update(walls)


func show_goal(agent: int, goal: Vector2) -> void:
	_goals.multimesh.set_instance_transform_2d(agent, Transform2D(0.0, goal))


func show_step(
	number: int, before: PackedVector2Array, after: PackedVector2Array, goals: PackedVector2Array
) -> void:
	step = number
	arrived = 0
	var slot := step % TRAIL_STEPS
	_trails.material.set_shader_parameter(&"newest", slot)
	for agent in _colors.size():
		var from := before[agent]
		var to := after[agent]
		var goal := goals[agent]
		var move := to - from
		var state := Color(move.x, move.y, float(from == goal), float(to == goal))
		arrived += int(to == goal)
		show_goal(agent, goal)
		_goals.multimesh.set_instance_custom_data(agent, state)
		_agents.multimesh.set_instance_custom_data(agent, state)
		_agents.multimesh.set_instance_transform_2d(agent, Transform2D(0.0, to))
		# With no move, the piece has no size.
		var piece := slot * _colors.size() + agent
		_trails.multimesh.set_instance_transform_2d(
			piece, Transform2D(move, move.orthogonal(), from)
		)
		_trails.multimesh.set_instance_color(piece, _colors[agent])
		_trails.multimesh.set_instance_custom_data(piece, Color(slot, 0, 0, 0))


func _squares(count: int) -> MultiMesh:
	var squares := MultiMesh.new()
	squares.mesh = QuadMesh.new()
	squares.use_colors = true
	squares.use_custom_data = true
	# The shaders move the squares, so their own bounds would hide some that are in view.
	var size := Vector3(_ground.texture.get_width(), _ground.texture.get_height(), 0)
	squares.custom_aabb = AABB(Vector3.ZERO, size).grow(1.0)
	squares.instance_count = count
	return squares
