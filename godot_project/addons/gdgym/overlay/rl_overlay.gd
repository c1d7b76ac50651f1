@icon("rl_overlay.svg")
class_name RLOverlay
extends Node
## Shows what one agent observes, chooses and earns, over the running game.
##
## Put it anywhere in a scene. It only watches: agents act exactly as they would without it. It does
## nothing while gdgym trains or evaluates, and nothing in a release export unless
## [member show_in_release] is on. If a scene has several, the first one counts.
## [br][br]
## In a debug build, [kbd]F4[/kbd] shows or hides the overlay even without this node, and
## [kbd]Page Up[/kbd] and [kbd]Page Down[/kbd] choose the agent.
## [br][br]
## A ring marks the agent's parent. To put it elsewhere, or to mark a member of an [RLGroup], give
## the agent's script a method that returns a global [Vector2] or [Vector3]:
## [codeblock]
## func _overlay_position(member: int) -> Vector2:
##     return positions[member]
## [/codeblock]

## An edge of the window.
enum Dock {
	RIGHT,  ## The top right corner.
	LEFT,  ## The top left corner.
}

const _Actor := preload("../agent/actor.gd")
const _Launch := preload("../drivers/launch.gd")
const _Probe := preload("probe.gd")
const _Screen := preload("screen.gd")
const _Session := preload("../drivers/session.gd")

const _GROUP := &"_gdgym_overlays"

## The agent to show. If there is none, or it leaves the game, the first that plays is chosen.
@export var agent: RLAgent
## Which member to show, if [member agent] is an [RLGroup].
@export_range(0, 1024, 1, "or_greater") var member := 0
## Whether the overlay is drawn. While it is hidden, nothing is recorded.
@export var shown := true
## Where the panel sits.
@export var dock := Dock.RIGHT
## Makes the panel larger or smaller. It already grows with the window.
@export_range(0.5, 3.0, 0.05) var zoom := 1.0
## Lets players of a release export see the overlay.
@export var show_in_release := false

var _screen: _Screen


func _enter_tree() -> void:
	add_to_group(_GROUP)


func _ready() -> void:
	shown = shown or _Launch.setting("overlay", false)
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = 1 << 20  # After the game has moved its characters and cameras.
	set_process(_Launch.is_watched())


func _process(_delta: float) -> void:
	var asked: bool = (
		show_in_release or (_Launch.is_allowed() and _Launch.setting("overlay", false))
	)
	if not (shown and (asked or OS.is_debug_build()) and current() == self):
		_close()
		return
	if _screen == null:
		_screen = _Screen.new()
		_screen.stepped.connect(_step)
		# Under the window itself, since this node may be in a viewport that a sensor or nobody sees.
		get_tree().root.add_child(_screen, true, INTERNAL_MODE_BACK)
	_follow_choice()
	_screen.refresh(dock == Dock.LEFT, maxf(zoom, 0.1))


func _exit_tree() -> void:
	_close()


## The overlay that counts, or [code]null[/code] if the game has none.
static func current() -> RLOverlay:
	return (Engine.get_main_loop() as SceneTree).get_first_node_in_group(_GROUP)


## Chooses the next agent, or the next member of a group. After the last comes the first.
func select_next() -> void:
	_step(1)


## Chooses the agent, or the member of a group, before this one.
func select_previous() -> void:
	_step(-1)


func _step(direction: int) -> void:
	var actors := _actors()
	var at := actors.find(agent._actor) if is_instance_valid(agent) else -1
	if at >= 0 and member + direction >= 0 and member + direction < actors[at].size:
		member += direction
	elif actors:
		var actor: _Actor = actors[posmod(at + direction, actors.size()) if at >= 0 else 0]
		agent = actor.agent
		member = 0 if direction > 0 else actor.size - 1


func _follow_choice() -> void:
	if not (is_instance_valid(agent) and agent.is_inside_tree()):
		var playing := _actors().filter(func(other: _Actor) -> bool: return other.running)
		agent = playing[0].agent if playing else null
	var actor: _Actor = agent._actor if agent else null
	if actor == null or actor.observer == null:
		_screen.probe = null
		return
	if actor.running:  # Until then, a group's size is not known.
		member = clampi(member, 0, actor.size - 1)
	var probe := _screen.probe
	if probe == null or probe.actor != actor or probe.member != member:
		_screen.probe = _Probe.new(actor, member)


func _close() -> void:
	if is_instance_valid(_screen):
		_screen.queue_free()
	_screen = null


static func _actors() -> Array:
	var actors := _Session.current().scheduler.actors.values()
	return actors.filter(func(actor: _Actor) -> bool: return actor.is_present())
