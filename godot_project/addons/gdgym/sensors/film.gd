@tool
extends RefCounted
## Takes the pictures of a camera sensor, in 2D or 3D.
##
## A draw costs much more than one small picture in it. So the first camera to be read in a moment
## draws along with all those that are expected to be read too, going by their rhythm so far.

const Moment := preload("moment.gd")
const Problem := preload("../agent/problem.gd")
const Space := preload("space.gd")

## A camera is no longer expected after this many pictures in a row that nobody read.
const MAX_UNREAD := 2
const MAX_SIDE := 4096

static var _films: Dictionary[int, bool] = {}
static var _asked_for_display := false

## Null when there is no display, and in the editor.
var viewport: SubViewport

var _sensor: Node
# All that the camera may see is below this node.
var _stage: Node
var _drawn_in := -1
var _unread := 0
var _read_on := -1
# Divides every gap between readings so far, in ticks. 0 until there has been one.
var _rhythm := 0


func _init(sensor: Node) -> void:
	_sensor = sensor


static func shape(size: Vector2i, grayscale: bool) -> PackedInt32Array:
	return [1 if grayscale else 3, size.y, size.x]


## A viewport is at least 2 pixels each way.
static func limit(size: Vector2i) -> Vector2i:
	return size.clampi(2, MAX_SIDE)


func enter_tree() -> void:
	if Engine.is_editor_hint():
		return
	if DisplayServer.get_name() == "headless":
		if not _asked_for_display:
			_asked_for_display = true
			Problem.raise(Problem.NEEDS_DISPLAY)
		return
	if viewport == null:
		viewport = SubViewport.new()
		viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
		viewport.gui_disable_input = true
		_sensor.add_child(viewport, false, Node.INTERNAL_MODE_BACK)
	_stage = Space.arena_of(_sensor)
	if _stage == null:
		_stage = _sensor.get_viewport()
	_drawn_in = -1
	_films[get_instance_id()] = true


func exit_tree() -> void:
	_films.erase(get_instance_id())


## The picture as bytes, a whole channel at a time. It is black if there is no display.
func read(size: Vector2i, grayscale: bool, agent: RLAgent) -> PackedByteArray:
	var bytes := PackedByteArray()
	if viewport == null:
		bytes.resize(size.x * size.y * (1 if grayscale else 3))
		return bytes
	# An episode's last reading is a moment of its own, and off the beat.
	var alone := agent != null and not agent.is_running()
	# One who reads twice in a moment has probably moved something in between.
	if _drawn_in != Moment.now() or _unread == 0 or viewport.size != size:
		_draw(alone or _drawn_in == Moment.now())
	_unread = 0
	if not alone:
		_keep_rhythm()
	var image := viewport.get_texture().get_image()
	if grayscale:
		image.convert(Image.FORMAT_L8)
		return image.get_data()
	image.convert(Image.FORMAT_RGB8)
	var mixed := image.get_data()
	mixed.append_array([0, 0])
	# Converting keeps each pixel's first byte, so starting a byte later gives the next channel.
	for channel in 3:
		var shifted := mixed.slice(channel, channel + 3 * size.x * size.y)
		image.set_data(size.x, size.y, false, Image.FORMAT_RGB8, shifted)
		image.convert(Image.FORMAT_R8)
		bytes.append_array(image.get_data())
	return bytes


func _draw(alone: bool) -> void:
	var films: Array = [self]
	if not alone:
		for id in _films:
			var film := instance_from_id(id)
			if film != self and film._is_expected():
				films.append(film)
	var stages := {}
	for film: RefCounted in films:
		film._expose()
		stages[film._stage] = true
	# Godot otherwise tells the renderer about moved nodes only later in the frame.
	for stage: Node in stages:
		stage.propagate_call(&"force_update_transform", [], true)
	var window := _sensor.get_tree().root.get_viewport_rid()
	var mode := RenderingServer.viewport_get_update_mode(window)
	RenderingServer.viewport_set_update_mode(window, RenderingServer.VIEWPORT_UPDATE_DISABLED)
	RenderingServer.force_draw(false)
	RenderingServer.viewport_set_update_mode(window, mode)


func _expose() -> void:
	_sensor._aim(viewport)
	viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
	_drawn_in = Moment.number
	_unread += 1


func _is_expected() -> bool:
	if _drawn_in == Moment.number or _unread >= MAX_UNREAD:
		return false
	return _rhythm == 0 or (Engine.get_physics_frames() - _read_on) % _rhythm == 0


func _keep_rhythm() -> void:
	var tick := Engine.get_physics_frames()
	var gap := tick - _read_on if _read_on >= 0 else 0
	_read_on = tick
	while gap > 0:
		var rest := _rhythm % gap
		_rhythm = gap
		gap = rest
