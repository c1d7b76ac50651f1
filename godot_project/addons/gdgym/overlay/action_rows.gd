extends RefCounted
## Draws a decision's action: a row for each choice, and for each continuous value.

const Decision := preload("decision.gd")
const Sheet := preload("sheet.gd")

const MAX_ROWS := 10
const LABEL := 28.0


static func draw(sheet: Sheet, actions: RLActionSpec, decision: Decision) -> void:
	var policy := decision.policy()
	for i in actions.branches.size():
		var branch := actions.branches[i]
		if not sheet.fit((mini(branch.size, MAX_ROWS) + 1) * Sheet.LINE):
			return
		var own := policy[i] if policy else PackedFloat32Array()
		if branch.kind == "discrete":
			var slot := actions.discrete_slots[branch.name]
			var allowed := decision.allowed.slice(slot.z, slot.z + slot.y)
			_draw_choices(sheet, branch.name, int(decision.taken[slot.x]), allowed, own)
		else:
			var slot := actions.continuous_slots[branch.name]
			_draw_values(sheet, branch.name, decision.taken.slice(slot.x, slot.x + slot.y), own)


static func _draw_choices(
	sheet: Sheet, title: String, taken: int, allowed: PackedByteArray, chances: PackedFloat32Array
) -> void:
	var choices := range(allowed.size())
	var remark := "took %d" % taken
	if choices.size() > MAX_ROWS:
		var weights := Array(chances) if chances else Array(allowed)
		weights[taken] = INF
		choices.sort_custom(func(a: int, b: int) -> bool: return [weights[a], b] > [weights[b], a])
		choices.resize(MAX_ROWS)
		choices.sort()
		remark += ", showing %d of %d" % [MAX_ROWS, allowed.size()]
	sheet.pair(title, remark)
	for choice: int in choices:
		var area := sheet.row()
		var color := Sheet.CHOSEN if choice == taken else Sheet.FAINT
		var track := Sheet.part(area, LABEL, Sheet.WIDTH - LABEL - 52.0)
		sheet.text(area, str(choice), color)
		if allowed[choice] == 0:
			var middle := Vector2(0, Sheet.LINE / 2.0)
			sheet.draw_dashed_line(track.position + middle, track.end - middle, Color(color, 0.4))
			sheet.text(area, "masked", Color(color, 0.7), true)
			continue
		var chance := chances[choice] if chances else float(choice == taken)
		sheet.bar(track, 0.0, chance, color if choice == taken else Sheet.POSITIVE)
		if chances:
			sheet.text(area, "%.1f%%" % (100.0 * chance), color, true)


static func _draw_values(
	sheet: Sheet, title: String, taken: PackedFloat32Array, means: PackedFloat32Array
) -> void:
	if taken.size() > MAX_ROWS:
		title += " (%d of %d)" % [MAX_ROWS, taken.size()]
	sheet.pair(title, "mean    taken" if means else "taken")
	for i in mini(taken.size(), MAX_ROWS):
		var area := sheet.row()
		var track := Sheet.part(area, LABEL, Sheet.WIDTH - LABEL - 96.0)
		sheet.text(area, str(i), Sheet.FAINT)
		sheet.bar(track, 0.5, _along(taken[i]), Sheet.CHOSEN)
		sheet.text(area, Sheet.number(taken[i]), Sheet.CHOSEN, true)
		if means:
			var tick := Sheet.part(track, track.size.x * _along(means[i]) - 1.0, 2.0)
			sheet.draw_rect(tick.grow_individual(0, -1, 0, -1), Sheet.TEXT)
			sheet.text(area.grow_side(SIDE_RIGHT, -48.0), Sheet.number(means[i]), Sheet.TEXT, true)


static func _along(value: float) -> float:
	return clampf(0.5 + value / 2.0, 0.0, 1.0)
