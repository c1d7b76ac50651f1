extends "view.gd"
## Plays PRIMAL's first world at a pace that a person can follow.

const Agents := preload("../agents.gd")
const World := preload("../world.gd")

## A member takes about 0.2 ms to decide, so this many leave a tick some time for drawing.
const MAX_MEMBERS_PER_TICK := 48
const FIRST_LOOK_SECONDS := 0.4
const LAST_LOOK_SECONDS := 1.2

var _agents: Agents
# The world runs one step ahead of the board, so that the agents decide while they are seen to move.
var _step_ready := false
var _last_step_shown := false
var _still_seconds := 0.0


func _ready() -> void:
	_show_hint("Drag: pan")
	_agents = get_parent().get_child(0)
	_agents.paced = true
	_agents.world_changed.connect(_on_world_changed)
	_agents.stepped.connect(func() -> void: _step_ready = true)
	# Otherwise a slow machine answers each late frame with more decisions, and a later frame.
	Engine.max_physics_steps_per_frame = 2


func _process(delta: float) -> void:
	if _agents.world == null:
		return
	if not _paused:
		_play(delta)
	var solved := _last_step_shown and _board.arrived == _agents.size
	var worlds := [
		RLStats.totals[&"solved"] + int(solved), RLStats.totals[&"worlds"] + int(_last_step_shown)
	]
	_show_status(_agents.size, solved, "Worlds solved %d / %d" % worlds)


func _play(delta: float) -> void:
	var progress := _board.progress + delta * _steps_per_second()
	_board.progress = progress if _last_step_shown else minf(progress, 1.0)
	if progress < 1.0:
		return
	_still_seconds -= delta
	if _still_seconds > 0.0:
		return
	if _step_ready:
		_step_ready = false
		_show_step()
		_board.progress = minf(progress - 1.0, 1.0)
		_last_step_shown = _agents.is_over()
		if _last_step_shown:
			_still_seconds = LAST_LOOK_SECONDS
		else:
			_agents.advance()
	elif _last_step_shown:
		_next_world()


func _next_world() -> void:
	if not _agents.is_running():
		return
	if _last_step_shown:
		_agents.advance()
	else:
		_agents.truncate_episode()
	_step_ready = false
	_last_step_shown = false


func _set_speed(index: int) -> void:
	super(index)
	var ticks := maxf(floorf(Engine.physics_ticks_per_second / SPEEDS[_speed]) - 1.0, 1.0)
	_agents.members_per_tick = mini(ceili(_agents.size / ticks), MAX_MEMBERS_PER_TICK)


# No more than the team can decide, so that a big one glides and does not stop and start.
func _steps_per_second() -> float:
	var ticks := ceilf(_agents.size / float(_agents.members_per_tick)) + 1.0
	return minf(SPEEDS[_speed], Engine.physics_ticks_per_second / ticks)


func _show_step() -> void:
	var world := _agents.world
	_board.show_step(world.steps, world.places_before, world.places, world.goals)


func _on_world_changed() -> void:
	var layout := _agents.world.layout
	var map := Rect2i(World.MARGIN, World.MARGIN, layout.width, layout.height)
	_board.show_world(_agents.world.wall_image.get_region(map), _agents.world.places.size())
	_show_step()
	_camera.map_size = Vector2(layout.width, layout.height)
	_still_seconds = FIRST_LOOK_SECONDS
	_set_speed(_speed)
