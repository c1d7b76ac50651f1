extends Node3D
## What only a person needs: the looks of the first field, a camera, a light and the score.

const Arena := preload("arena.gd")
const Body := preload("body.gd")

const CHASER := Color("ff5d6c")
const RUNNER := Color("4db8ff")

var _figures: Dictionary[Body, Node3D] = {}

@onready var _arena: Arena = $"../Arenas".get_child(0)
@onready var _score: Label = $Score


func _ready() -> void:
	if DisplayServer.get_name() == "headless":
		queue_free()
		return
	_build_stage()
	for wall: CollisionShape3D in _arena.get_node("Walls").get_children():
		var box := BoxMesh.new()
		box.size = wall.shape.size
		_add_mesh(self, box, Color("5b6c99"), wall.position)
	for body: Body in _arena.chasers + _arena.runners:
		_figures[body] = _build_figure(CHASER if body in _arena.chasers else RUNNER)


func _process(delta: float) -> void:
	_score.text = "Red chases blue.     Catches %d" % RLStats.totals.get(&"catches", 0.0)
	for body in _figures:
		var figure := _figures[body]
		var velocity := body.linear_velocity
		var ease_in := 1.0 - exp(-12.0 * delta)
		figure.position = body.position
		figure.rotation.y = lerp_angle(figure.rotation.y, atan2(velocity.x, velocity.z), ease_in)
		figure.rotation.x = lerpf(figure.rotation.x, velocity.length() * 0.045, ease_in)
		figure.scale.y = lerpf(
			figure.scale.y, 0.7 if body.pace == Body.Pace.CREEP else 1.0, ease_in
		)


func _build_stage() -> void:
	var camera := Camera3D.new()
	add_child(camera)
	camera.fov = 38.0
	camera.look_at_from_position(Vector3(0, 24, 21), Vector3(0, -1, 0.6))
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.52, 0.62)
	get_viewport().msaa_3d = Viewport.MSAA_4X
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-55, 35, 0)
	sun.light_energy = 0.6
	sun.shadow_enabled = true
	add_child(sun)
	var tile := BoxMesh.new()
	tile.size = Vector3(4, 0.2, 4)
	for x in 5:
		for z in 5:
			var color := Color("26324f" if (x + z) % 2 == 0 else "2c3a5b")
			_add_mesh(self, tile, color, Vector3(x * 4 - 8, -0.6, z * 4 - 8))


func _build_figure(color: Color) -> Node3D:
	var figure := Node3D.new()
	add_child(figure)
	var capsule := CapsuleMesh.new()
	capsule.height = 1.7
	_add_mesh(figure, capsule, color, Vector3(0, 0.35, 0))
	var eye := SphereMesh.new()
	eye.radius = 0.15
	eye.height = 0.3
	for x: float in [-0.19, 0.19]:
		_add_mesh(figure, eye, Color.WHITE, Vector3(x, 0.8, 0.4))
	return figure


static func _add_mesh(parent: Node, mesh: Mesh, color: Color, at: Vector3) -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.material_override = material
	instance.position = at
	parent.add_child(instance)
