@tool
extends RefCounted
## A k-d tree of points. A branch is split only when a search first enters it.

const LEAF_SIZE := 24

var _places: PackedVector3Array
var _root: Branch


class Branch:
	var ids := PackedInt32Array()
	var low := -Vector3.INF
	var high := Vector3.INF
	var axis := 0
	var middle := 0.0
	var below: Branch
	var above: Branch
	var is_leaf := false


func _init(places: PackedVector3Array) -> void:
	_places = places
	_root = Branch.new()
	_root.ids = range(places.size())
	_bound(_root)


## The nearest points within `reach`, nearest first, each as (distance squared, index).
func nearest(at: Vector3, count: int, reach: float) -> PackedVector2Array:
	var found := PackedVector2Array()
	var limit := reach * reach
	var waiting: Array[Branch] = [_root]
	while waiting:
		var branch: Branch = waiting.pop_back()
		var gap := at.clamp(branch.low, branch.high).distance_squared_to(at)
		if gap > limit or (gap == limit and found.size() == count):
			continue
		while not branch.is_leaf:
			if branch.below == null:
				_split(branch)
			elif at[branch.axis] < branch.middle:
				waiting.append(branch.above)
				branch = branch.below
			else:
				waiting.append(branch.below)
				branch = branch.above
		# Only a pile of points on one spot makes a larger leaf, and any of those will do.
		for id in branch.ids.slice(0, maxi(count, LEAF_SIZE)):
			var squared := at.distance_squared_to(_places[id])
			if squared <= limit:
				found.append(Vector2(squared, id))
		found.sort()
		if found.size() >= count:
			found.resize(count)
			limit = found[-1].x
	return found


## The indices of all the points within `reach`, and of some that are a little farther.
func around(at: Vector3, reach: float) -> PackedInt32Array:
	var found := PackedInt32Array()
	var waiting: Array[Branch] = [_root]
	while waiting:
		var branch: Branch = waiting.pop_back()
		if at.clamp(branch.low, branch.high).distance_to(at) > reach:
			continue
		if not branch.is_leaf and branch.below == null:
			_split(branch)
		if branch.is_leaf:
			found.append_array(branch.ids)
		else:
			waiting.append(branch.below)
			waiting.append(branch.above)
	return found


func _bound(branch: Branch) -> void:
	var low := Vector3.INF
	var high := -Vector3.INF
	for id in branch.ids:
		low = low.min(_places[id])
		high = high.max(_places[id])
	branch.low = low
	branch.high = high
	branch.is_leaf = branch.ids.size() <= LEAF_SIZE


func _split(branch: Branch) -> void:
	var axis := (branch.high - branch.low).max_axis_index()
	var middle := (branch.low[axis] + branch.high[axis]) / 2.0
	var below := PackedInt32Array()
	var above := PackedInt32Array()
	for id in branch.ids:
		if _places[id][axis] < middle:
			below.append(id)
		else:
			above.append(id)
	if below.is_empty() or above.is_empty():
		branch.is_leaf = true
		return
	branch.axis = axis
	branch.middle = middle
	branch.below = Branch.new()
	branch.below.ids = below
	_bound(branch.below)
	branch.above = Branch.new()
	branch.above.ids = above
	_bound(branch.above)
