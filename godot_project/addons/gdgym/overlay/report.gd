extends "sheet.gd"
## The overlay's panel: who is shown, and its rewards, actions and observations.

signal stepped(direction: int)

const ActionRows := preload("action_rows.gd")
const ObservationRows := preload("observation_rows.gd")
const Probe := preload("probe.gd")

const ARROW := Vector2(24, 24)

var probe: Probe

var _arrows: Dictionary[int, Control] = {-1: Control.new(), 1: Control.new()}
var _observations := ObservationRows.new(self)


func _init() -> void:
	super()
	for direction in _arrows:
		var arrow := _arrows[direction]
		_add_control(arrow, Control.MOUSE_FILTER_STOP)
		arrow.size = ARROW
		arrow.position = Vector2(PADDING + WIDTH - ARROW.x * 1.5 - 2.0, PADDING + 3.0)
		arrow.position.x += direction * (ARROW.x / 2.0 + 2.0)
		arrow.mouse_default_cursor_shape = Control.CURSOR_POINTING_HAND
		arrow.gui_input.connect(_on_arrow_input.bind(direction))


func _draw_rows() -> void:
	if probe == null or not probe.actor.is_present():
		text(row(2.0 * LINE), "Waiting for an agent to decide", FAINT)
		return
	_draw_title()
	if heading("Rewards"):
		_draw_rewards()
	if probe.decision and heading("Actions"):
		ActionRows.draw(self, probe.actor.actions, probe.decision)
	if probe.decision and heading("Observations"):
		_observations.draw(probe.decision, probe.actor.agent.stacked_observations)


func _draw_title() -> void:
	var agent := probe.actor.agent
	var names := String(agent.get_path()).split("/").slice(2).slice(-3)
	var title := "/".join(names)
	if agent is RLGroup:
		title = "%s: member %d of %d" % [agent.name, probe.member, probe.actor.size]
	var width := WIDTH - 2.0 * ARROW.x - 10.0
	text(part(row(), 0, width), title, CHOSEN)
	text(part(row(), 0, width), _decider(), FAINT)
	for direction in _arrows:
		var area := _arrows[direction].get_rect()
		var tip := area.get_center() + Vector2(3 * direction, 0)
		var tail := tip - Vector2(5 * direction, 0)
		draw_rect(area, TRACK)
		draw_polyline([tail + Vector2(0, -5), tip, tail + Vector2(0, 5)], TEXT, 1.5, true)


func _decider() -> String:
	var decision := probe.decision
	if decision == null:
		return "Waiting for its next decision"
	if decision.driver:
		return "Model: " + decision.driver.model.label.get_file()
	return "Trainer" if decision.by_trainer else "Heuristic"


func _draw_rewards() -> void:
	# The newest has often yet to be paid, so it would only ever read 0.
	var paid := probe.rewards.slice(0, -1) if probe.rewards.slice(-1) == [0.0] else probe.rewards
	pair("Latest", number(paid[-1] if paid else 0.0), FAINT, TEXT)
	chart(row(30.0).grow_individual(0, -2, 0, -3), paid, Probe.KEPT_REWARDS)
	var steps := "Return at step %d" % probe.actor.episode_steps
	pair(steps, number(probe.episode_return()), FAINT, TEXT)
	var returns := "  ".join(probe.returns.map(number))
	pair("Last returns", returns if returns else "none yet", FAINT, TEXT if returns else FAINT)


func _on_arrow_input(event: InputEvent, direction: int) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		stepped.emit(direction)
