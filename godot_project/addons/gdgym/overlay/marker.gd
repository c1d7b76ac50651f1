extends Node2D
## The ring round the chosen agent. It is drawn on the screen, so no camera in the world sees it.

const Sheet := preload("sheet.gd")

const HOOK := &"_overlay_position"
const RADIUS := 38.0


func _draw() -> void:
	for quarter in 4:
		var from := quarter * PI / 2.0 + 0.25
		draw_arc(Vector2.ZERO, RADIUS, from, from + 1.07, 12, Color(0, 0, 0, 0.6), 5.0, true)
		draw_arc(Vector2.ZERO, RADIUS, from, from + 1.07, 12, Sheet.CHOSEN, 2.5, true)


## Where an agent is in the window's viewport, or null if it has no place there.
static func locate(agent: RLAgent, member: int) -> Variant:
	var viewport := agent.get_viewport()
	var place: Variant = null
	if agent.has_method(HOOK):
		if agent.is_running():  # Between episodes, a group's size may be out of date.
			place = agent.call(HOOK, member)
	elif not agent is RLGroup:
		place = agent.get_parent().get(&"global_position")
	if place is Vector2:
		var item := agent.get_parent() as CanvasItem
		place = (item.get_canvas_transform() if item else viewport.canvas_transform) * place
	elif place is Vector3:
		var camera := viewport.get_camera_3d()
		if camera == null or camera.is_position_behind(place):
			return null
		place = camera.unproject_position(place)
	else:
		return null
	while viewport != agent.get_tree().root:
		var container := viewport.get_parent() as SubViewportContainer
		if container == null:
			return null
		place = viewport.get_final_transform() * place
		place *= container.stretch_shrink if container.stretch else 1
		place = container.get_global_transform_with_canvas() * place
		viewport = container.get_viewport()
	return place
