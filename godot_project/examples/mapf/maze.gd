extends RefCounted
## Makes the walls of a maze with loops in it.

const WALL := 255
const STEPS: Array[Vector2i] = [Vector2i.UP, Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT]
const LONGEST_RUN := 8


## Walls wander from post to post, where both coordinates are odd, until they fill `density` of the
## map or every post. They never close a ring, so all the open cells stay joined.
static func walls(side: int, density: float, random: RandomNumberGenerator) -> PackedByteArray:
	var cells := PackedByteArray()
	cells.resize(side * side)
	var posts: Array[Vector2i] = []
	for y in range(1, side - 1, 2):
		for x in range(1, side - 1, 2):
			posts.insert(random.randi_range(0, posts.size()), Vector2i(x, y))
	var inner := Rect2i(1, 1, side - 2, side - 2)
	var left := roundi(density * side * side)
	for first in posts:
		if left <= 0:
			break
		var post := first
		if cells[post.y * side + post.x] != 0 and random.randf() < 0.5:
			continue
		var may_reach_edge := cells[post.y * side + post.x] == 0
		left -= int(may_reach_edge)
		cells[post.y * side + post.x] = WALL
		var step := STEPS[random.randi() % 4]
		for run in random.randi_range(1, LONGEST_RUN):
			if random.randf() < 0.3:
				step = STEPS[random.randi() % 4]
			var between := post + step
			var next := between + step
			if not inner.has_point(next):
				if may_reach_edge and side % 2 == 1:
					cells[between.y * side + between.x] = WALL
				break
			if cells[next.y * side + next.x] == 0:
				cells[between.y * side + between.x] = WALL
				cells[next.y * side + next.x] = WALL
				left -= 2
				post = next
	return cells
