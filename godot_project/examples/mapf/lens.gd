extends RefCounted
## Cuts a square around an agent out of a picture of the grid, and turns it.
##
## With turn t, the map's direction t (0 north, 1 east, 2 south, 3 west) is up.

const World := preload("world.gd")

## By turn: takes an offset on the map to an offset in the square.
const TURNS: Array[Transform2D] = [
	Transform2D(Vector2(1, 0), Vector2(0, 1), Vector2.ZERO),
	Transform2D(Vector2(0, -1), Vector2(1, 0), Vector2.ZERO),
	Transform2D(Vector2(-1, 0), Vector2(0, -1), Vector2.ZERO),
	Transform2D(Vector2(0, 1), Vector2(-1, 0), Vector2.ZERO),
]

var _square: Image
var _size: Vector2i
# By turn: from an agent's place to the square's corner in the picture.
var _corners := PackedVector2Array()


## The square holds the offsets from `low` to `high`, both ways.
func _init(low: int, high: int) -> void:
	_size = Vector2i.ONE * (high - low + 1)
	_square = Image.create_empty(_size.x, _size.y, false, Image.FORMAT_L8)
	for turn in TURNS:
		var corner := (Vector2(low, low) * turn).min(Vector2(high, high) * turn)
		_corners.append(corner + Vector2.ONE * World.MARGIN)


func cut(picture: Image, place: Vector2, turn: int) -> PackedByteArray:
	_square.blit_rect(picture, Rect2i(place + _corners[turn], _size), Vector2i.ZERO)
	if turn == 2:
		_square.rotate_180()
	elif turn != 0:
		_square.rotate_90(COUNTERCLOCKWISE if turn == 1 else CLOCKWISE)
	return _square.get_data()
