@tool
extends RefCounted
## Draws a sensor in the editor, from a list that holds both ends of each line.

const COLOR := Color(0.4, 0.8, 1.0, 0.6)
const CIRCLE_SIDES := 48

var _lines_2d := PackedVector2Array()
var _lines_3d := PackedVector3Array()
var _mesh: ArrayMesh


static func spokes(ends: PackedVector3Array) -> PackedVector3Array:
	var lines := PackedVector3Array()
	for end in ends:
		lines.append_array([Vector3.ZERO, end])
	return lines


static func loop(corners: PackedVector3Array) -> PackedVector3Array:
	var lines := PackedVector3Array()
	for i in corners.size():
		lines.append_array([corners[i - 1], corners[i]])
	return lines


static func circle(start: Vector3, axis: Vector3) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for i in CIRCLE_SIDES:
		corners.append(start.rotated(axis, TAU * i / CIRCLE_SIDES))
	return loop(corners)


static func arrow(tip: Vector3, head: float) -> PackedVector3Array:
	var back := -tip.normalized() * head
	var side := back.cross(Vector3.UP if back.x or back.z else Vector3.RIGHT) / 2.0
	return [Vector3.ZERO, tip, tip, tip + back + side, tip, tip + back - side]


func show_2d(sensor: Node2D, lines: PackedVector2Array) -> void:
	if lines != _lines_2d:
		_lines_2d = lines
		sensor.queue_redraw()


func draw_2d(sensor: Node2D) -> void:
	if _lines_2d:
		sensor.draw_multiline(_lines_2d, COLOR)


func show_3d(sensor: Node3D, lines: PackedVector3Array) -> void:
	if lines == _lines_3d:
		return
	_lines_3d = lines
	if _mesh == null:
		_add_mesh(sensor)
	_mesh.clear_surfaces()
	if lines:
		var arrays: Array = []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = lines
		_mesh.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, arrays)


# With no owner, the child is not saved with the scene.
func _add_mesh(sensor: Node3D) -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.albedo_color = COLOR
	_mesh = ArrayMesh.new()
	var child := MeshInstance3D.new()
	child.mesh = _mesh
	child.material_override = material
	child.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	sensor.add_child(child, false, Node.INTERNAL_MODE_BACK)
