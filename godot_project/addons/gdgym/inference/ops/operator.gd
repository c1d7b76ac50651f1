@tool
extends RefCounted
## An entry in a family of operators: what it accepts, and the function that builds it.

const Guard := preload("../guard.gd")
const Operation := preload("operation.gd")
const Tensor := preload("../tensor.gd")

## As the number of optional inputs: any number more, none of which may be omitted.
const VARIADIC: int = -1

var _function: Callable
var _required: int
var _optional: int
var _attributes: Dictionary[String, int]


## [param function] takes an Operation and returns its results. [param attributes] gives the
## Variant type of each attribute that it honours, and any other is refused.
func _init(
	function: Callable, required: int, optional: int = 0, attributes: Dictionary[String, int] = {}
) -> void:
	_function = function
	_required = required
	_optional = optional
	_attributes = attributes


## Adds [param operation] to its program. The results mean nothing if the guard has failed.
func build(operation: Operation) -> Array[Tensor]:
	var guard: Guard = operation.guard
	var count: int = operation.inputs.size()
	var required: int = maxi(count, _required) if _optional == VARIADIC else _required
	if count < required or operation.inputs.slice(0, required).has(null):
		guard.invalid("an input is missing")
	elif count > required + maxi(_optional, 0):
		guard.invalid("there are too many inputs")
	for name: String in operation.attributes:
		if not _attributes.has(name):
			guard.unsupported("the attribute '%s'" % name)
		elif typeof(operation.attributes[name]) != _attributes[name]:
			guard.invalid("the attribute '%s' has the wrong type" % name)
	if guard.failed:
		return []
	operation.inputs.resize(required + maxi(_optional, 0))
	return _function.call(operation)
