@tool
@icon("../icons/arenas.svg")
class_name RLArenas
extends Node
## Makes many copies of an arena for training, and one for playing.
##
## The copies stand side by side, far enough apart that no body or sensor reaches the next. So an
## arena's scripts must place things by [code]position[/code], not by fixed global coordinates.
## An agent that turns up in another copy is reported.

## For the addon: how the game was started.
const Launch := preload("../drivers/launch.gd")
const _Extent := preload("extent.gd")
const _Problem := preload("problem.gd")
const _Space := preload("../sensors/space.gd")

const _TICKS_BETWEEN_CHECKS := 16

## The scene to copy. It holds the agents and all that they interact with.
@export var arena: PackedScene:
	set(value):
		arena = value
		if Engine.is_editor_hint() and is_node_ready():
			_build()
			update_configuration_warnings()
## Copies in each engine while training. [code]--arenas[/code] overrides it.
@export_range(1, 1024, 1, "or_greater") var training_copies := 64
## Distance from one copy to the next. 0 works it out from the arena's contents. With a camera
## sensor in the arena, the distance is never less than that.
@export_range(0, 10000, 0.1, "or_greater") var spacing := 0.0
## Gives each copy a physics world of its own, at the origin. For arenas that things can leave, or
## whose scripts use global coordinates. Several times slower.
@export var separate_worlds := false

var _copies: Array[Node] = []
var _bounds := AABB()
var _step := 0.0
var _columns := 1
var _has_camera := false
var _next_checked := 0


func _ready() -> void:
	_build()
	set_physics_process(_copies.size() > 1 and _step > 0.0 and _Extent.has_physics(_copies[0]))


func _physics_process(_delta: float) -> void:
	if Engine.get_physics_frames() % _TICKS_BETWEEN_CHECKS == 0:
		_next_checked = (_next_checked + 1) % _copies.size()
		_check_agents_are_home(_next_checked)


func _get_configuration_warnings() -> PackedStringArray:
	var problem := _get_problem()
	return ["This node " + problem] if problem else []


func _get_problem() -> String:
	if arena == null:
		return "has no arena. Set its Arena property to a scene."
	var above: Node = self
	while above and arena.resource_path:
		if above.scene_file_path == arena.resource_path:
			return "is inside its own arena, which would be copied forever. Move it to a new scene."
		above = above.get_parent()
	return ""


func _build() -> void:
	for copy in _copies:
		copy.queue_free()
	_copies.clear()
	var problem := _get_problem()
	if problem:
		if not Engine.is_editor_hint():
			_Problem.report(self, problem)
		return
	var wanted := 1 if Engine.is_editor_hint() else Launch.arena_count(training_copies)
	_columns = ceili(sqrt(wanted))
	for i in wanted:
		var copy := arena.instantiate()
		copy.name = "%s%d" % [copy.name, i]
		copy.set_meta(_Space.ARENA, true)
		_copies.append(copy)
		if i == 0:
			add_child(copy)
			_measure(copy)
		elif _step > 0.0:
			var offset := _offset(i)
			if copy is Node3D:
				copy.position += offset
			else:
				copy.position += Vector2(offset.x, offset.z)
			add_child(copy)
			_put_out_suns(copy)
		elif separate_worlds or _has_camera or _Extent.has_physics(copy):
			_add_in_own_world(copy)
		else:
			add_child(copy)


# Leaves the step at 0 if the copies are not to be moved, or have no position to move.
func _measure(copy: Node) -> void:
	_has_camera = _Extent.has_camera(copy)
	if separate_worlds or not (copy is Node2D or copy is Node3D):
		return
	_bounds = _Extent.of(copy)
	_step = 2.0 * _bounds.get_longest_axis_size() + _Extent.reach(copy)
	if spacing > 0.0:
		_step = maxf(spacing, _step) if _has_camera else spacing


# The first copy's sun lights them all. More would make pictures brighter than in the game.
func _put_out_suns(copy: Node) -> void:
	for type: String in ["DirectionalLight2D", "DirectionalLight3D"]:
		for sun in copy.find_children("*", type, true, false):
			sun.hide()


func _add_in_own_world(copy: Node) -> void:
	var holder := SubViewport.new()
	holder.name = copy.name
	holder.own_world_3d = true
	holder.size = Vector2i(2, 2)
	holder.render_target_update_mode = SubViewport.UPDATE_DISABLED
	holder.add_child(copy)
	add_child(holder)


func _offset(index: int) -> Vector3:
	@warning_ignore("integer_division")
	return Vector3(index % _columns, 0, index / _columns) * _step


func _check_agents_are_home(index: int) -> void:
	if not is_instance_valid(_copies[index]):
		return
	for agent in _copies[index].find_children("*", "RLAgent", true, false):
		var cell := ((_Extent.place_of(agent) - _bounds.get_center()) / _step).round()
		var found := int(cell.z) * _columns + int(cell.x)
		if cell.x >= 0 and cell.x < _columns and cell.z >= 0 and found < _copies.size():
			if found != index:
				_Problem.report(
					agent,
					(
						"has left its arena for another copy. Place things by position rather than "
						+ (
							"global_position, or turn on Separate Worlds in %s."
							% _Problem.name_of(self)
						)
					)
				)
