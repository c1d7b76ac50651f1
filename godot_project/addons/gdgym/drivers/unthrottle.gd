extends RefCounted
## Runs a game at full speed that gdgym did not start itself, as under the editor's Play button.

const Launch := preload("launch.gd")

# A power of two keeps the physics delta exact.
const TIME_SCALE := 1024
const TICKS_PER_FRAME := 64
## The window is drawn for at most one part in this many of the time.
const DRAWING_SHARE := 10
const MIN_USEC_BETWEEN_DRAWINGS := 50000

var _drawing_since := 0
var _next_drawing := 0


func _init(tree: SceneTree) -> void:
	Engine.max_fps = 0
	OS.low_processor_usage_mode_sleep_usec = 0
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	# Second best, as the game can see it, and _process() no longer runs once for each tick.
	if not Launch.FIXED_FPS_MARKER in OS.get_cmdline_args():
		speed_up(TIME_SCALE)
	tree.process_frame.connect(_on_process_frame)
	RenderingServer.frame_post_draw.connect(_on_drawn)


## Has physics run this many times as fast as the clock, or as near as it can, with the same delta.
static func speed_up(factor: float) -> void:
	var before := Engine.physics_ticks_per_second
	Engine.physics_ticks_per_second = maxi(roundi(before * factor), 1)
	Engine.time_scale *= float(Engine.physics_ticks_per_second) / before
	if factor > 1.0:
		Engine.max_physics_steps_per_frame = TICKS_PER_FRAME
		# A game with no window sleeps for this long on each frame.
		OS.low_processor_usage_mode_sleep_usec = int(
			OS.low_processor_usage_mode_sleep_usec / factor
		)
	if factor > TICKS_PER_FRAME:
		Engine.max_fps = 0
		DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)


func _on_process_frame() -> void:
	var now := Time.get_ticks_usec()
	RenderingServer.render_loop_enabled = now >= _next_drawing
	_drawing_since = now if now >= _next_drawing else 0


func _on_drawn() -> void:
	if _drawing_since > 0:  # Otherwise it was a camera sensor's picture.
		var now := Time.get_ticks_usec()
		# No more than a second, as a breakpoint may have been part of it.
		var pause := clampi(
			DRAWING_SHARE * (now - _drawing_since), MIN_USEC_BETWEEN_DRAWINGS, 1000000
		)
		_next_drawing = now + pause
		_drawing_since = 0
