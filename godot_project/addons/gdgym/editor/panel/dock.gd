@tool
extends EditorDock
## Holds the Training panel, at the bottom of the editor.

const TrainingPanel := preload("training_panel.gd")


func _init() -> void:
	name = "Training"
	title = "Training"
	icon_name = &"Curve"
	layout_key = "gdgym"
	default_slot = DOCK_SLOT_BOTTOM
	available_layouts = DOCK_LAYOUT_HORIZONTAL | DOCK_LAYOUT_FLOATING
	var panel := TrainingPanel.new()
	panel.covered.connect(make_visible)
	add_child(panel)
