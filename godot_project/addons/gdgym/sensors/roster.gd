@tool
extends RefCounted
## Lists the members of one group, arena by arena.
##
## Godot can list a group only for the whole tree, and does not signal changes to it. Listing it all
## is cheapest when every arena asks, and searching one arena when few do. So within a moment this
## searches arenas until that has cost as much as listing would, and then lists.

const Space := preload("space.gd")

var _group: StringName
var _moment := -1
var _searched := 0
var _arena_size := 0
var _listed := false
# By the arena's instance id, or 0 for what is in no arena.
var _lists: Dictionary[int, Array] = {}


func _init(group: StringName) -> void:
	_group = group


## May include nodes that have been freed or removed during this moment.
func members(tree: SceneTree, arena: Node, moment: int) -> Array:
	if moment != _moment:
		_moment = moment
		_searched = 0
		_listed = false
	if not _listed:
		if arena and _searched + _arena_size < tree.get_node_count_in_group(_group):
			return _search(arena)
		_list(tree)
	return _lists.get(arena.get_instance_id() if arena else 0, [])


func _search(arena: Node) -> Array:
	var found: Array = [arena] if arena.is_in_group(_group) else []
	var nodes := arena.find_children("*", "", true, false)
	for node in nodes:
		if node.is_in_group(_group):
			found.append(node)
	_arena_size = nodes.size()
	_searched += _arena_size
	return found


func _list(tree: SceneTree) -> void:
	_listed = true
	_lists.clear()
	var arena: Node = null
	var list: Array = []
	var parent: Node = null
	# They come in tree order, so each is usually in the same arena as the one before.
	for node in tree.get_nodes_in_group(_group):
		if not (arena.is_ancestor_of(node) if arena else node.get_parent() == parent):
			parent = node.get_parent()
			arena = Space.arena_of(node)
			list = _lists.get_or_add(arena.get_instance_id() if arena else 0, [])
		list.append(node)
