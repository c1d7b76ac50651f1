@tool
extends RefCounted
## A window that slides over the planes of a tensor, as convolution and pooling need.
##
## It lays out what each tap of the window sees as one row. The copying is done by [Image], whose
## rectangles are the engine's only native way to move floats that are not next to each other.

const Guard := preload("../guard.gd")
const Shapes := preload("../shapes.gd")

@warning_ignore_start("integer_division")

## The size of an input plane. A one-dimensional tensor has planes of height 1.
var plane: Vector2i = Vector2i.ONE
var taps: Vector2i = Vector2i.ONE
var stride: Vector2i = Vector2i.ONE
var dilation: Vector2i = Vector2i.ONE
var pad_before: Vector2i = Vector2i.ZERO
var pad_after: Vector2i = Vector2i.ZERO
## The size of an output plane.
var places: Vector2i = Vector2i.ONE


## How many taps the window has.
func tap_count() -> int:
	return taps.x * taps.y


## How many elements an output plane has.
func place_count() -> int:
	return places.x * places.y


## How many groups of four an output plane makes.
func quad_count() -> int:
	return (place_count() + 3) >> 2


## Pays for [param rows] rows from [param channels] planes. Returns whether the load may go on.
func pay(guard: Guard, channels: int, rows: int) -> bool:
	var padded: Vector2i = _cells() * stride
	var shapes: Array[PackedInt64Array] = [[channels, padded.y, padded.x], [rows, quad_count(), 4]]
	for shape: PackedInt64Array in shapes:
		# Image limits each side to this, and one may be as long as the whole array.
		if guard.admit(shape) and Shapes.count(shape) > Image.MAX_HEIGHT:
			guard.refuse("a window passes the limit of %d values" % Image.MAX_HEIGHT, Guard.SHRINK)
		guard.spend(Guard.VALUES, Shapes.count(shape))
	return not guard.failed


## One row of [method quad_count] groups for each tap of each of [param planes], and then rows of
## zeros up to [param rows]. A tap that is off its plane sees [param outside].
func unfold(planes: PackedFloat32Array, rows: int, outside: float) -> PackedVector4Array:
	var channels: int = planes.size() / (plane.x * plane.y)
	var cells: Vector2i = _cells()
	var phases: Array[Image] = _split_columns(_pad(planes, channels, outside), cells.x)
	var unfolded: Image = Image.create_empty(places.x, rows * places.y, false, Image.FORMAT_RF)
	for tap: int in tap_count():
		var offset: Vector2i = Vector2i(tap % taps.x, tap / taps.x) * dilation
		var phase: Image = phases[offset.x % stride.x]
		var from: Rect2i = Rect2i(offset / stride, places)
		from.position.x += offset.y % stride.y * cells.x
		var to: Vector2i = Vector2i(0, tap * places.y)
		var step: int = tap_count() * places.y
		for channel: int in channels:
			unfolded.blit_rect(phase, from, to)
			from.position.y += cells.y
			to.y += step
	return _with_width(unfolded.get_data(), place_count(), quad_count() * 4).to_vector4_array()


## Output planes from [param rows] of [method quad_count] groups, without the spare lanes.
func to_planes(rows: PackedVector4Array) -> PackedFloat32Array:
	return _with_width(rows.to_byte_array(), quad_count() * 4, place_count()).to_float32_array()


# The size of a padded plane, in whole strides.
func _cells() -> Vector2i:
	return places + (taps - Vector2i.ONE) * dilation / stride


func _pad(planes: PackedFloat32Array, channels: int, outside: float) -> PackedByteArray:
	var size: Vector2i = _cells() * stride
	if size == plane and pad_before == Vector2i.ZERO:
		return planes.to_byte_array()
	var image: Image = _as_image(planes.to_byte_array(), plane.x)
	var padded: Image = Image.create_empty(size.x, size.y * channels, false, Image.FORMAT_RF)
	padded.fill(Color(outside, 0.0, 0.0))
	var seen: Vector2i = plane.min(size - pad_before).maxi(0)
	for channel: int in channels:
		var from: Rect2i = Rect2i(Vector2i(0, channel * plane.y), seen)
		padded.blit_rect(image, from, pad_before + Vector2i(0, channel * size.y))
	return padded.get_data()


# One image for each column within a stride, with the rows of a stride side by side. In these,
# what a tap sees is a plain rectangle.
func _split_columns(padded: PackedByteArray, width: int) -> Array[Image]:
	if stride.x == 1:
		return [_as_image(padded, width * stride.y)]
	var columns: Image = _as_image(padded, stride.x)
	var phases: Array[Image] = []
	for column: int in mini(stride.x, (taps.x - 1) * dilation.x + 1):
		var phase: Image = columns.get_region(Rect2i(column, 0, 1, columns.get_height()))
		phases.append(_as_image(phase.get_data(), width * stride.y))
	return phases


static func _as_image(bytes: PackedByteArray, width: int) -> Image:
	return Image.create_from_data(width, bytes.size() / (width * 4), false, Image.FORMAT_RF, bytes)


# Cuts each row short, or extends it with zeros.
static func _with_width(bytes: PackedByteArray, width: int, wanted: int) -> PackedByteArray:
	if width == wanted:
		return bytes
	var image: Image = _as_image(bytes, width)
	return image.get_region(Rect2i(0, 0, wanted, image.get_height())).get_data()
