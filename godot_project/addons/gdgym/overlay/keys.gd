extends Node
## Gives a game that a developer watches the overlay's keys, and an overlay if it has none.
##
## The overlay's nodes get readable names, so that the game's nameless nodes keep their numbers.

const Keys := preload("keys.gd")
const Launch := preload("../drivers/launch.gd")
const Problem := preload("../agent/problem.gd")

const TOGGLE := KEY_F4


static func install(tree: SceneTree) -> void:
	if not Launch.is_watched():
		return
	if Launch.is_allowed():
		# Input goes from the last node to the first, so the whole game is asked before this is.
		tree.root.add_child.call_deferred(Keys.new(), true, INTERNAL_MODE_FRONT)
	elif Launch.setting("overlay", false):
		var text := "A release export shows no overlay on request. Export with debug, or set %s."
		Problem.raise(text % Launch.OPT_IN)


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	if Launch.setting("overlay", false):
		_add_overlay.call_deferred()


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key == null or not key.pressed or _is_mapped(key):
		return
	var overlay := RLOverlay.current()
	match key.get_keycode_with_modifiers():
		TOGGLE when not key.echo:
			if overlay:
				overlay.shown = not overlay.shown
			else:
				_add_overlay()
		KEY_PAGEDOWN when overlay and overlay.shown:
			overlay.select_next()
		KEY_PAGEUP when overlay and overlay.shown:
			overlay.select_previous()


# Last in the tree, so that a scene's own comes first.
func _add_overlay() -> void:
	get_tree().root.add_child(RLOverlay.new(), true, INTERNAL_MODE_BACK)


# A game that polls its actions never marks their keys as handled.
static func _is_mapped(key: InputEventKey) -> bool:
	return InputMap.get_actions().any(
		func(action: StringName) -> bool:
			return not action.begins_with("ui_") and key.is_action(action)
	)
