@tool
extends RefCounted
## The limits on one load, and the first reason why it failed.
##
## Work is paid for with [method spend] before it is done, so that a small file cannot ask for
## unbounded time or memory.

const BYTES: String = "bytes"
const FIELDS: String = "protobuf fields"
const TEXT: String = "bytes of names and metadata"
const NODES: String = "nodes"
const PORTS: String = "inputs and outputs"
const VALUES: String = "computed values"
const WEIGHTS: String = "weights"
const PRODUCTS: String = "multiply-adds"
const LIMITS: Dictionary[String, int] = {
	BYTES: 1 << 27,
	FIELDS: 1 << 18,
	TEXT: 1 << 21,
	NODES: 1 << 12,
	PORTS: 1 << 8,
	VALUES: 1 << 25,
	WEIGHTS: 1 << 25,
	PRODUCTS: 1 << 30,
}
const MAX_RANK: int = 8
## What a helper object counts as, in weights.
const OBJECT_COST: int = 256
## What starting one matrix product counts as, in multiply-adds.
const CALL_COST: int = 4096

const SHRINK: String = "Use a smaller network"
const SIMPLIFY: String = "Export the network without it"
const EXPORT_AGAIN: String = "Check that it is a complete ONNX file, or export it again"

const _MAX_CAUSE_LENGTH: int = 400

## Whether the load has been refused.
var failed: bool = false
## What is being worked on, such as a node. It is named in front of the cause.
var subject: String = ""

var _problem: String = ""
var _spent: Dictionary[String, int] = {}


## Fails the load. Only the first cause is kept, since later ones follow from it.
func refuse(cause: String, remedy: String) -> void:
	if failed:
		return
	failed = true
	var place: String = "" if subject.is_empty() else "in %s, " % subject.left(_MAX_CAUSE_LENGTH)
	_problem = "%s%s. %s." % [place, cause.left(_MAX_CAUSE_LENGTH), remedy]


## Fails the load because the file breaks the rules of ONNX.
func invalid(cause: String) -> void:
	refuse(cause, EXPORT_AGAIN)


## Fails the load because the file uses a [param feature] of ONNX that this runtime lacks.
func unsupported(feature: String) -> void:
	refuse("%s is not supported" % feature, SIMPLIFY)


## Checks that [param amount] more is within a limit. Returns whether the load may go on.
func allows(what: String, amount: int) -> bool:
	if _spent.get(what, 0) + amount > LIMITS[what]:
		refuse("the model passes the limit of %d %s" % [LIMITS[what], what], SHRINK)
	return not failed


## Like [method allows], and counts the amount as used.
func spend(what: String, amount: int) -> bool:
	_spent[what] = _spent.get(what, 0) + amount
	return allows(what, 0)


## Checks that [param shape] is safe to multiply out. Returns whether the load may go on.
func admit(shape: PackedInt64Array) -> bool:
	if shape.size() > MAX_RANK:
		unsupported("a tensor of more than %d dimensions" % MAX_RANK)
		return false
	var extent: float = 1.0
	for length: int in shape:
		if length < 0:
			invalid("the shape %s has a negative length" % shape)
		extent *= maxi(length, 1)
	if extent > LIMITS[BYTES]:
		refuse("the shape %s passes the limit of %d values" % [shape, LIMITS[BYTES]], SHRINK)
	return not failed


## Prints the one error of a failed load.
func report(label: String) -> void:
	push_error("gdgym: cannot load the model '%s': %s" % [label, _problem])
