@tool
@icon("../icons/camera_sensor_2d.svg")
class_name RLCameraSensor2D
extends RLSensor2D
## Senses a picture of the world as it is now, centred on the sensor and turning with it.
##
## The reading is bytes, with the shape [code][channels, height, width][/code]. It needs a display.

const _Film := preload("film.gd")

## The picture's width and height.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var size := Vector2i(64, 64):
	set(value):
		size = _Film.limit(value)
## Gives one channel of brightness, in place of red, green and blue.
@export var grayscale := false
## Pixels of the picture for each pixel of the world. A smaller zoom sees more.
@export_range(0.01, 4, 0.01, "or_greater") var zoom := 0.25
## The visibility layers that it sees.
@export_flags_2d_render var cull_mask := 0xFFFFFFFF

var _film := _Film.new(self)


func _enter_tree() -> void:
	_film.enter_tree()


func _exit_tree() -> void:
	_film.exit_tree()


## The picture as bytes: channel by channel, each row by row from the top.
func read() -> PackedByteArray:
	return _film.read(size, grayscale, agent)


## Channels, height and width.
func get_shape() -> PackedInt32Array:
	return _Film.shape(size, grayscale)


## How far the sensor sees. [RLArenas] keeps its copies at least this far apart.
func get_reach() -> float:
	return size.length() / zoom / 2.0 if zoom > 0.0 else 0.0


func _get_problem() -> String:
	return "" if zoom > 0.0 else "has a Zoom of %s. Make it more than 0." % zoom


func _get_outline() -> PackedVector2Array:
	if _get_problem():
		return []
	var half := _Space.lift(size / zoom / 2.0)
	var mirrored := half * Vector3(-1, 1, 1)
	return _Space.flatten(_Sketch.loop([half, mirrored, -half, -mirrored]))


func _aim(viewport: SubViewport) -> void:
	if viewport.world_2d != get_world_2d():
		viewport.world_2d = get_world_2d()
	viewport.size = size
	viewport.disable_3d = true
	viewport.canvas_cull_mask = cull_mask
	viewport.canvas_item_default_texture_filter = get_viewport().canvas_item_default_texture_filter
	var view := get_pose().orthonormalized().affine_inverse()
	viewport.canvas_transform = view.scaled(Vector2(zoom, zoom)).translated(size / 2.0)
