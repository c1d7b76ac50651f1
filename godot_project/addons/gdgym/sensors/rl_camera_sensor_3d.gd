@tool
@icon("../icons/camera_sensor_3d.svg")
class_name RLCameraSensor3D
extends RLSensor3D
## Senses a picture of the world as it is now, looking along the sensor's -Z axis.
##
## The reading is bytes, with the shape [code][channels, height, width][/code]. It needs a display.

const _Film := preload("film.gd")

const _NEAR := 0.05
const _OUTLINE_DEPTH := 2.0

## The picture's width and height.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var size := Vector2i(64, 64):
	set(value):
		size = _Film.limit(value)
## Gives one channel of brightness, in place of red, green and blue.
@export var grayscale := false
## The angle from the top of the picture to the bottom.
@export_range(1, 179, 1, "degrees") var fov := 75.0
## How far ahead it sees.
@export_range(1, 500, 0.1, "or_greater", "suffix:m") var far := 50.0
## The render layers that it sees.
@export_flags_3d_render var cull_mask := 0xFFFFF

var _film := _Film.new(self)
var _camera: Camera3D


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
	return 0.0 if _get_problem() else _corner().length() * far


func _get_problem() -> String:
	if not (fov >= 1.0 and fov <= 179.0):
		return "has a Fov of %s. Make it from 1 to 179 degrees." % fov
	if not (far > _NEAR and is_finite(far)):
		return "has a Far of %s. Make it a finite distance above %s." % [far, _NEAR]
	return ""


func _get_outline() -> PackedVector3Array:
	var corners := PackedVector3Array()
	for side: Vector2 in [Vector2(1, 1), Vector2(-1, 1), Vector2(-1, -1), Vector2(1, -1)]:
		corners.append(_corner() * Vector3(side.x, side.y, 1.0) * minf(far, _OUTLINE_DEPTH))
	return _Sketch.spokes(corners) + _Sketch.loop(corners)


# The top right corner of the view, one unit ahead.
func _corner() -> Vector3:
	var up := tan(deg_to_rad(fov) / 2.0)
	return Vector3(up * size.aspect(), up, -1.0)


func _aim(viewport: SubViewport) -> void:
	if _camera == null:
		_camera = Camera3D.new()
		_camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
		viewport.add_child(_camera)
	viewport.size = size
	if not _get_problem():
		_camera.set_perspective(fov, _NEAR, far)
	_camera.cull_mask = cull_mask
	_camera.transform = get_pose().orthonormalized()
