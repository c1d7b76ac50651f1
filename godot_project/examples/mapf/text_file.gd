extends RefCounted
## The lines of a file that are not blank, trimmed, and errors that give their numbers.

const Checks := preload("checks.gd")

const MAX_MEGABYTES := 16
const MAX_LINES := 1_000_000
const NOT_A_CHARACTER := 0xFFFD

var lines := PackedStringArray()
## For each of the lines: its number in the file.
var numbers := PackedInt32Array()

var _path: String


## Returns false after an error.
func read(path: String) -> bool:
	_path = path
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null:
		var cause := error_string(FileAccess.get_open_error())
		return Checks.refuse("Cannot read %s: %s. Check the path." % [path, cause])
	var bytes := file.get_buffer(mini(file.get_length(), MAX_MEGABYTES << 20))
	if bytes.size() < file.get_length() or bytes.count(ord("\n")) > MAX_LINES:
		var too_long := "%s has more than %d MB or 1,000,000 lines. Name a smaller map or scenario."
		return Checks.refuse(too_long % [path, MAX_MEGABYTES])
	var text := "" if bytes.has(0) else bytes.get_string_from_utf8()
	if bytes.has(0) or text.contains(char(NOT_A_CHARACTER)):
		return Checks.refuse("%s is not UTF-8 text. Save it as UTF-8." % path)
	var number := 0
	for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
		number += 1
		if line.strip_edges():
			lines.append(line.strip_edges())
			numbers.append(number)
	if lines.is_empty():
		numbers.append(1)
		return refuse(0, "the file is empty", "Name a MovingAI map or scenario.")
	return true


func words(index: int) -> PackedStringArray:
	return lines[index].replace("\t", " ").split(" ", false)


func refuse(index: int, cause: String, remedy: String) -> bool:
	return Checks.refuse("%s, line %d: %s. %s" % [_path, numbers[index], cause, remedy])


## Whether the word is a whole number, and short enough not to overflow.
static func is_whole(word: String) -> bool:
	return word.is_valid_int() and word.lstrip("+-").length() <= 9
