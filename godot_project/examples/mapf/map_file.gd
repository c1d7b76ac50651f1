extends "text_file.gd"
## Reads a .map file of the MovingAI benchmark, as the server does.

const Layout := preload("layout.gd")

const FREE := ".GS"
const WALLS := "@TOW"
const HEADER := "A map starts with the lines type octile, height H, width W and map."

## The walls, with no agents.
var layout := Layout.new()

var _first_row := 0


func read(path: String) -> bool:
	return super(path) and _read_header() and _read_rows()


func _read_header() -> bool:
	var sides: Dictionary[String, int] = {}
	for index in lines.size():
		var key := words(index)[0].to_lower()
		if key in ["height", "width"] and not sides.has(key):
			var value := " ".join(words(index).slice(1)).to_lower()
			if not is_whole(value) or int(value) < 1 or int(value) > Layout.MAX_SIDE:
				var cause := "the %s is '%s'" % [key, value.left(40)]
				return refuse(index, cause, "Give a whole number from 1 to 2,048.")
			sides[key] = int(value)
		elif key == "map" and sides.size() < 2:
			var missing := "width" if sides.has("height") else "height"
			return refuse(index, "the header has no " + missing, HEADER)
		elif key == "map" and index + 1 < lines.size():
			layout.width = sides.width
			layout.height = sides.height
			_first_row = index + 1
			return true
		elif key not in ["type", "map"]:
			var cause := "'%s' does not belong in the header" % lines[index].left(40)
			return refuse(index, cause, HEADER)
	return refuse(-1, "the file ends before the map's rows", HEADER)


func _read_rows() -> bool:
	var end := _first_row + layout.height
	for index in range(_first_row, mini(end, lines.size())):
		var row := lines[index]
		var unknown := row.lstrip(FREE + WALLS)
		if unknown:
			var column := row.length() - unknown.length() + 1
			var cause := "unknown character '%s' in column %d" % [unknown[0], column]
			return refuse(
				index, cause, "Use one of %s for floor, or %s for a wall." % [FREE, WALLS]
			)
		if row.length() != layout.width:
			var cause := "this row has %d cells, but the width is %d" % [row.length(), layout.width]
			return refuse(index, cause, "Make every row as long as the width.")
		for cell in row:
			layout.walls.append(Layout.WALL if cell in WALLS else 0)
	if lines.size() != end:
		var rows := lines.size() - _first_row
		var cause := "the map has %d rows, but the height is %d" % [rows, layout.height]
		return refuse(mini(end, lines.size() - 1), cause, "Correct the height or the rows.")
	return true
