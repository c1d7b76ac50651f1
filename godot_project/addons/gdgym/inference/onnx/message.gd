@tool
extends RefCounted
## One protobuf message, with its fields found but not decoded.
##
## A nested message is read only when it is asked for, so a file cannot choose how deep the reader
## goes. After a failure every accessor returns an empty value.

enum Wire { VARINT = 0, FIXED_64 = 1, SIZED = 2, FIXED_32 = 5 }

const Guard := preload("../guard.gd")
const Message := preload("message.gd")

var _bytes: PackedByteArray
var _guard: Guard
var _cursor: int
# For each field number, its occurrences as (wire type, start, end).
var _fields: Dictionary[int, Array] = {}


func _init(bytes: PackedByteArray, start: int, end: int, guard: Guard) -> void:
	_bytes = bytes
	_guard = guard
	_cursor = start
	while _cursor < end and guard.spend(Guard.FIELDS, 1):
		_find_field(end)


## Whether the field occurs.
func has(field: int) -> bool:
	return _fields.has(field)


## An integer field, or 0.
func integer(field: int) -> int:
	var all: PackedInt64Array = integers(field)
	return 0 if all.is_empty() else all[-1]


## A repeated integer field, packed or not.
func integers(field: int) -> PackedInt64Array:
	var result: PackedInt64Array = []
	for span: Vector3i in _spans(field, Wire.VARINT):
		_cursor = span.y
		while _cursor < span.z and (span.x == Wire.VARINT or _guard.spend(Guard.FIELDS, 1)):
			result.append(_varint(span.z))
	return result


## A repeated float field, packed or not.
func floats(field: int) -> PackedFloat32Array:
	var result: PackedFloat32Array = []
	for span: Vector3i in _spans(field, Wire.FIXED_32):
		if (span.z - span.y) % 4 != 0:
			_corrupt(span.y)
			return []
		result.append_array(_bytes.slice(span.y, span.z).to_float32_array())
	return result


## A bytes field, or no bytes.
func data(field: int) -> PackedByteArray:
	var spans: Array = _spans(field, Wire.SIZED)
	if spans.is_empty():
		return []
	var span: Vector3i = spans[-1]
	return _bytes.slice(span.y, span.z)


## A string field, or an empty string.
func text(field: int) -> String:
	var all: PackedStringArray = texts(field)
	return "" if all.is_empty() else all[-1]


## A repeated string field.
func texts(field: int) -> PackedStringArray:
	var result: PackedStringArray = []
	for span: Vector3i in _spans(field, Wire.SIZED):
		if not _guard.spend(Guard.TEXT, span.z - span.y):
			return []
		var encoded: PackedByteArray = _bytes.slice(span.y, span.z)
		if not _is_text(encoded):
			_corrupt(span.y)
			return []
		result.append(encoded.get_string_from_utf8())
	return result


## A message field, or an empty message.
func child(field: int) -> Message:
	var all: Array[Message] = children(field)
	if all.size() > 1:
		_corrupt(all[1]._cursor)
	return all[0] if all.size() == 1 else Message.new(_bytes, 0, 0, _guard)


## A repeated message field.
func children(field: int) -> Array[Message]:
	var result: Array[Message] = []
	for span: Vector3i in _spans(field, Wire.SIZED):
		result.append(Message.new(_bytes, span.y, span.z, _guard))
	return result


## How often the field occurs.
func count(field: int) -> int:
	return _spans(field, Wire.SIZED).size()


# The engine prints errors of its own for bad UTF-8, and cuts a string short at a zero byte.
static func _is_text(encoded: PackedByteArray) -> bool:
	var owed: int = 0
	var low: int = 0x80
	var high: int = 0xBF
	for byte: int in encoded:
		if owed > 0:
			if byte < low or byte > high:
				return false
			owed -= 1
			low = 0x80
			high = 0xBF
		elif byte >= 0xC2 and byte <= 0xF4:
			owed = 1 + int(byte >= 0xE0) + int(byte >= 0xF0)
			# These first bytes could otherwise spell overlong forms, surrogates or too much.
			low = {0xE0: 0xA0, 0xF0: 0x90}.get(byte, 0x80)
			high = {0xED: 0x9F, 0xF4: 0x8F}.get(byte, 0xBF)
		elif byte == 0 or byte >= 0x80:
			return false
	return owed == 0


func _find_field(end: int) -> void:
	var tag_start: int = _cursor
	var tag: int = _varint(end)
	var wire: int = tag & 7
	var start: int = _cursor
	var length: int = -1
	match wire:
		Wire.VARINT:
			_varint(end)
			length = _cursor - start
		Wire.FIXED_64:
			length = 8
		Wire.FIXED_32:
			length = 4
		Wire.SIZED:
			length = _varint(end)
			start = _cursor
	if tag < 8 or length < 0 or length > end - start:
		_corrupt(tag_start)
		return
	_cursor = start + length
	if not _fields.has(tag >> 3):
		_fields[tag >> 3] = []
	_fields[tag >> 3].append(Vector3i(wire, start, _cursor))


# Numbers may also come packed, in a sized field.
func _spans(field: int, wire: Wire) -> Array:
	var spans: Array = _fields.get(field, [])
	for span: Vector3i in spans:
		if span.x != wire and span.x != Wire.SIZED:
			_corrupt(span.y)
	return [] if _guard.failed else spans


func _varint(end: int) -> int:
	var value: int = 0
	var shift: int = 0
	while _cursor < end and shift < 64:
		var byte: int = _bytes[_cursor]
		_cursor += 1
		value |= (byte & 0x7F) << shift
		if byte < 0x80:
			return value
		shift += 7
	_corrupt(_cursor)
	_cursor = end
	return 0


func _corrupt(position: int) -> void:
	_guard.invalid("the file is truncated or corrupt at byte %d" % position)
