@tool
extends RefCounted
## Tells sensors when work that they share, such as a render, has gone stale.

## Rises whenever agents are about to observe a world that may have changed, even within a tick.
static var number := 0

static var _frame := -1


## The present moment. Each frame starts one too, since games read sensors themselves.
static func now() -> int:
	var current := Engine.get_physics_frames() + Engine.get_process_frames()
	if current != _frame:
		_frame = current
		number += 1
	return number
