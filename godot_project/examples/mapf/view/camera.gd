extends Camera2D
## Drag to pan, and scroll to zoom about the pointer.

## Room for the lines of text, in pixels.
const BORDER := Vector2(24, 56)
const NOTCH := 1.2
const MAX_CELL_PIXELS := 120.0

## The mouse buttons that pan.
var pan_buttons := MOUSE_BUTTON_MASK_LEFT | MOUSE_BUTTON_MASK_MIDDLE | MOUSE_BUTTON_MASK_RIGHT
## In cells. The view is fitted to each new size.
var map_size := Vector2.ZERO:
	set(value):
		if value != map_size:
			map_size = value
			fit()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & pan_buttons:
		_look_at(position - event.relative / zoom)
	elif event is InputEventMagnifyGesture:
		_magnify(event.factor, event.position)
	elif event is InputEventPanGesture:  # How some touchpads scroll.
		_magnify(pow(NOTCH, -event.delta.y), event.position)
	elif event is InputEventMouseButton and event.pressed:
		if event.button_index == MOUSE_BUTTON_WHEEL_UP:
			_magnify(NOTCH, event.position)
		elif event.button_index == MOUSE_BUTTON_WHEEL_DOWN:
			_magnify(1.0 / NOTCH, event.position)


func fit() -> void:
	zoom = Vector2.ONE * _fitting_zoom()
	position = (map_size - Vector2.ONE) / 2.0


func _fitting_zoom() -> float:
	var room := (get_viewport_rect().size - 2.0 * BORDER) / map_size
	return minf(minf(room.x, room.y), MAX_CELL_PIXELS)


func _magnify(factor: float, pointer: Vector2) -> void:
	var from_centre := pointer - get_viewport_rect().size / 2.0
	var pointed_at := position + from_centre / zoom
	zoom = Vector2.ONE * clampf(zoom.x * factor, _fitting_zoom() / 2.0, MAX_CELL_PIXELS)
	_look_at(pointed_at - from_centre / zoom)


# Some of the map always stays in view.
func _look_at(place: Vector2) -> void:
	var reach := 0.4 * get_viewport_rect().size / zoom
	position = place.clamp(-reach, map_size - Vector2.ONE + reach)
