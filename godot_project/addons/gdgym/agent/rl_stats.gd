class_name RLStats
extends RefCounted
## Counters of what happens in a scene, such as goals scored.
##
## [code]gdgym eval[/code] sums them, and training plots them. See also [method RLAgent.count].

## Every counter's sum since the game started.
static var totals: Dictionary[StringName, float] = {}


## Adds to a counter. Add 0 at the start to have it reported even if it never happens.
static func add(counter: StringName, amount := 1.0) -> void:
	if is_finite(amount):
		totals[counter] = totals.get(counter, 0.0) + amount
	else:
		preload("problem.gd").raise('%s was added to the counter "%s".' % [amount, counter])
