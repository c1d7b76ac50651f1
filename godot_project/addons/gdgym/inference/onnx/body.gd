@tool
extends RefCounted
## What a graph computes. The model has one, and so does each branch of an If.

enum Field { NODE = 1, INITIALIZER = 5, INPUT = 11, OUTPUT = 12, SPARSE_INITIALIZER = 15 }

const Body := preload("body.gd")
const Guard := preload("../guard.gd")
const Message := preload("message.gd")
const OnnxNode := preload("graph_node.gd")
const Tensor := preload("../tensor.gd")
const TensorReader := preload("tensor_reader.gd")

const _MAX_DEPTH: int = 4
const _OUTPUT_NAME_FIELD: int = 1

var constants: Dictionary[String, Tensor] = {}
var nodes: Array[OnnxNode] = []
var outputs: PackedStringArray = []
## A name for each time that it is read, here or in a branch.
var reads: PackedStringArray = []


## [param depth] is how many branches this one is inside.
func _init(graph: Message, guard: Guard, depth: int) -> void:
	guard.spend(Guard.NODES, graph.count(Field.NODE))
	if depth > _MAX_DEPTH:
		guard.unsupported("nesting branches more than %d deep" % _MAX_DEPTH)
	if graph.has(Field.SPARSE_INITIALIZER):
		guard.unsupported("a sparse constant")
	for message: Message in graph.children(Field.INITIALIZER):
		var name: String = message.text(TensorReader.Field.NAME)
		guard.subject = "the constant '%s'" % name
		if constants.has(name):
			guard.invalid("the name is used twice")
		constants[name] = TensorReader.read(message, guard)
	guard.subject = ""
	for message: Message in graph.children(Field.OUTPUT):
		outputs.append(message.text(_OUTPUT_NAME_FIELD))
	reads.append_array(outputs)
	for message: Message in graph.children(Field.NODE):
		var node: OnnxNode = OnnxNode.new(message, guard)
		nodes.append(node)
		reads.append_array(node.inputs)
		for name: String in node.subgraphs:
			var branch: Body = Body.new(node.subgraphs[name], guard, depth + 1)
			node.branches[name] = branch
			reads.append_array(branch.reads)
