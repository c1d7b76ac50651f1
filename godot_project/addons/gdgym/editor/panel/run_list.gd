@tool
extends Tree
## The project's runs, newest first. One is selected, and any can be ticked to compare with it.

## The selection, the ticks or a run's progress changed.
signal changed

enum Column { COMPARE, NAME, STEPS }

const Run := preload("run.gd")
const Words := preload("words.gd")

## Null while there are no runs.
var selected: Run

var _runs: Dictionary[String, Run] = {}
var _items: Dictionary[Run, TreeItem] = {}


func _init() -> void:
	name = "Runs"
	columns = Column.size()
	hide_root = true
	hide_folding = true
	select_mode = SELECT_ROW
	scroll_horizontal_enabled = false
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	set_column_expand(Column.COMPARE, false)
	set_column_expand(Column.STEPS, false)
	set_column_clip_content(Column.NAME, true)
	set_column_custom_minimum_width(Column.STEPS, int(64 * EditorInterface.get_editor_scale()))
	create_item()
	item_selected.connect(_on_item_selected)
	item_edited.connect(changed.emit)
	item_activated.connect(func() -> void: OS.shell_show_in_file_manager(selected.folder))


## Reads the folder again. `expected` is listed even if it has written nothing yet.
func refresh(expected: Run) -> void:
	if DirAccess.dir_exists_absolute(Run.FOLDER):
		for folder in DirAccess.get_directories_at(Run.FOLDER):
			named(folder)
	var any_changed := false
	var added: Array[Run] = []
	for run: Run in _runs.values():
		var run_changed := run.refresh()
		if run.modified == 0 and run != expected:
			any_changed = _remove(run) or any_changed
		elif run not in _items:
			added.append(run)
		elif run_changed:
			_describe(run)
			any_changed = true
	added.sort_custom(func(a: Run, b: Run) -> bool: return a.modified < b.modified)
	for run in added:
		_add(run)
	if _items and selected == null:
		select(_items.find_key(get_root().get_first_child()))
	elif added and added[-1].live and not selected.live:
		select(added[-1])  # Just begun from a terminal.
	elif any_changed or added:
		changed.emit()


func named(run_name: String) -> Run:
	if run_name not in _runs:
		_runs[run_name] = Run.new(run_name)
	return _runs[run_name]


func select(run: Run) -> void:
	if run not in _items:
		_add(run)
	_items[run].select(Column.NAME)
	scroll_to_item(_items[run])
	_on_item_selected()


## The selected run, and then those that are ticked.
func shown() -> Array[Run]:
	var runs: Array[Run] = []
	for run in _items:
		if run == selected:
			runs.push_front(run)
		elif _items[run].is_checked(Column.COMPARE):
			runs.append(run)
	return runs


func _add(run: Run) -> void:
	var item := create_item(get_root(), 0)
	item.set_cell_mode(Column.COMPARE, TreeItem.CELL_MODE_CHECK)
	item.set_editable(Column.COMPARE, true)
	item.set_tooltip_text(Column.COMPARE, "Keep its curve on the chart, to compare.")
	item.set_text(Column.NAME, run.name)
	item.set_tooltip_text(Column.NAME, "runs/%s\nDouble-click to open the folder." % run.name)
	item.set_text_alignment(Column.STEPS, HORIZONTAL_ALIGNMENT_RIGHT)
	_items[run] = item
	_describe(run)


func _describe(run: Run) -> void:
	_items[run].set_text(Column.STEPS, Words.short(run.progress.steps))
	_items[run].set_tooltip_text(Column.STEPS, Words.count(run.progress.steps) + " steps")


# Returns whether it was listed.
func _remove(run: Run) -> bool:
	_runs.erase(run.name)
	if run == selected:
		selected = null
	if run in _items:
		_items[run].free()
	return _items.erase(run)


func _on_item_selected() -> void:
	selected = _items.find_key(get_selected())
	changed.emit()
