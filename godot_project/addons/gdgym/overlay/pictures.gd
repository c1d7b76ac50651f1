extends RefCounted
## Turns an observation of channels, height and width into images, at a bounded cost.

const Sheet := preload("sheet.gd")

const MAX_PICTURES := 12
## Over all the pictures of an observation. Larger ones skip pixels.
const MAX_PIXELS := 96.0 * 96.0


## One for each frame of a colour camera, or else one for each channel.
static func of(values: Variant, shape: Array, stack: int) -> Array[Image]:
	var is_colour: bool = values is PackedByteArray and shape[0] == 3 * stack
	var plane: int = shape[1] * shape[2]
	var count := mini(shape[0], MAX_PICTURES * 3 if is_colour else MAX_PICTURES)
	var stride := ceili(sqrt(plane * count / (3.0 if is_colour else 1.0) / MAX_PIXELS))
	var size := Vector2i((Vector2(shape[2], shape[1]) / stride).ceil())
	var channels: Array[Array] = []
	var largest := 1.0
	for channel in count:
		var kept := []
		for y in range(0, shape[1], stride):
			var start: int = channel * plane + y * shape[2]
			for at in range(start, start + shape[2], stride):
				kept.append(values[at])
		channels.append(kept)
		largest = maxf(largest, maxf(kept.max(), -kept.min()))
	# Bytes that are all 0 or 1 are flags, which as light would be black.
	var is_light: bool = values is PackedByteArray and largest > 1.0
	var step := 3 if is_colour and is_light else 1
	var images: Array[Image] = []
	for first: int in range(0, count, step).slice(0, MAX_PICTURES):
		var own := channels.slice(first, first + step)
		images.append(_photo(own, size) if is_light else _heat_map(own[0], size, largest))
	return images


static func _photo(channels: Array, size: Vector2i) -> Image:
	var bytes := PackedByteArray()
	for at in size.x * size.y:
		for channel: Array in channels:
			bytes.append(channel[at])
	var format := Image.FORMAT_RGB8 if channels.size() == 3 else Image.FORMAT_L8
	return Image.create_from_data(size.x, size.y, false, format, bytes)


static func _heat_map(values: Array, size: Vector2i, largest: float) -> Image:
	var image := Image.create_empty(size.x, size.y, false, Image.FORMAT_RGB8)
	for y in size.y:
		for x in size.x:
			var value: float = values[y * size.x + x]
			image.set_pixel(x, y, Color.BLACK.lerp(Sheet.color_of(value), absf(value) / largest))
	return image
