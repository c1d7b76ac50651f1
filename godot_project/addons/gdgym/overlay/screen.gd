extends CanvasLayer
## Holds the panel and the marker, in the window's own pixels, however the game is stretched.

## An arrow on the panel was clicked.
signal stepped(direction: int)

const Marker := preload("marker.gd")
const Probe := preload("probe.gd")
const Report := preload("report.gd")

## The panel grows with a window that is taller than this.
const PLAIN_HEIGHT := 800.0
const REDRAW_MSEC := 66

var probe: Probe:
	set(value):
		probe = value
		_report.probe = value

var _marker := Marker.new()
var _report := Report.new()
var _next_redraw := 0
var _unstretched := false


func _init() -> void:
	layer = 1000  # Above the game's own, and below its pop-ups.
	process_mode = PROCESS_MODE_ALWAYS
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	add_child(_marker, true)
	add_child(_report, true)
	_report.stepped.connect(stepped.emit)


func _exit_tree() -> void:
	if _unstretched:
		get_window().content_scale_mode = Window.CONTENT_SCALE_MODE_VIEWPORT


func refresh(on_left: bool, zoom: float) -> void:
	var window := get_window()
	# That mode draws everything at the game's resolution, which may be too low for any text. The
	# other has the same coordinates.
	if window.content_scale_mode == Window.CONTENT_SCALE_MODE_VIEWPORT:
		window.content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS
		_unstretched = true
	var stretch := window.get_final_transform().get_scale()
	var pixels := window.get_visible_rect().size * stretch
	var density := zoom * maxf(snappedf(pixels.y / PLAIN_HEIGHT, 0.25), 1.0)
	scale = Vector2(density, density) / stretch
	var room := pixels / density
	var place: Variant = Marker.locate(probe.actor.agent, probe.member) if probe else null
	_marker.visible = place != null
	if _marker.visible:
		_marker.position = (place / scale).clamp(Vector2.ZERO, room)
	if Time.get_ticks_msec() >= _next_redraw:
		_next_redraw = Time.get_ticks_msec() + REDRAW_MSEC
		_report.lay_out(room, density, on_left)
