extends Node2D
## The room: its walls, and where things may be placed in it.

const SIZE := Vector2(1280, 720)
const EDGE_MARGIN := 100.0
const GRID := 80

var _walls: Array[Rect2] = []


func _ready() -> void:
	for wall: CollisionShape2D in $Walls.get_children():
		_walls.append(wall.transform * wall.shape.get_rect())


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, SIZE), Color("141b2b"))
	for x in range(GRID, int(SIZE.x), GRID):
		draw_line(Vector2(x, 0), Vector2(x, SIZE.y), Color("1b2438"), 2.0)
	for y in range(GRID, int(SIZE.y), GRID):
		draw_line(Vector2(0, y), Vector2(SIZE.x, y), Color("1b2438"), 2.0)
	for wall in _walls:
		draw_rect(wall, Color("e2566b"))
	for wall in _walls:
		draw_rect(wall.grow(-3.0), Color("5a2c42"))


## A random place for a circle, clear of the walls and not near [param away_from].
func free_spot(radius: float, away_from := Vector2.INF) -> Vector2:
	var spot := Vector2(
		randf_range(EDGE_MARGIN, SIZE.x - EDGE_MARGIN),
		randf_range(EDGE_MARGIN, SIZE.y - EDGE_MARGIN)
	)
	var clear := spot.distance_to(away_from) >= 4.0 * radius
	for wall in _walls:
		clear = clear and not wall.grow(radius).has_point(spot)
	return spot if clear else free_spot(radius, away_from)
