@tool
extends RefCounted
## The contents of an ONNX file. They mean nothing if the guard has failed.

enum ModelField { GRAPH = 7, OPSET = 8, METADATA = 14 }
## Opset imports, metadata entries and value infos all have a name and then a value.
enum PairField { NAME = 1, VALUE = 2 }
enum TypeField { TENSOR = 1 }
enum TensorTypeField { ELEMENT_TYPE = 1, SHAPE = 2 }
enum ShapeField { DIMENSION = 1 }
enum DimensionField { LENGTH = 1 }

const Body := preload("body.gd")
const Guard := preload("../guard.gd")
const Message := preload("message.gd")
const OnnxNode := preload("graph_node.gd")
const Tensor := preload("../tensor.gd")
const TensorReader := preload("tensor_reader.gd")

const MIN_OPSET: int = 9
const MAX_OPSET: int = 29

const _LFS_START: String = "version https://git-lfs"

var opset: int = 0
var metadata: Dictionary[String, String] = {}
## The type and shape of each input, with 1 for every dynamic dimension.
var inputs: Dictionary[String, Tensor] = {}
var body: Body

var _guard: Guard


func _init(bytes: PackedByteArray, guard: Guard) -> void:
	_guard = guard
	if not guard.spend(Guard.BYTES, bytes.size()):
		return
	if bytes.slice(0, _LFS_START.length()) == _LFS_START.to_ascii_buffer():
		guard.refuse("the file is a Git LFS pointer, not the model", "Run `git lfs pull` to get it")
	var model: Message = Message.new(bytes, 0, bytes.size(), guard)
	if not model.has(ModelField.GRAPH):
		guard.invalid("the file holds no graph")
	_read_opset(model)
	for entry: Message in model.children(ModelField.METADATA):
		metadata[entry.text(PairField.NAME)] = entry.text(PairField.VALUE)
	_read_graph(model.child(ModelField.GRAPH))


func _read_opset(model: Message) -> void:
	for entry: Message in model.children(ModelField.OPSET):
		if entry.text(PairField.NAME) in OnnxNode.STANDARD_DOMAINS:
			opset = entry.integer(PairField.VALUE)
	if opset == 0:
		_guard.invalid("the file names no opset")
	elif opset < MIN_OPSET or opset > MAX_OPSET:
		_guard.refuse(
			"opset %d is not supported" % opset,
			"Export it with an opset from %d to %d" % [MIN_OPSET, MAX_OPSET]
		)


func _read_graph(graph: Message) -> void:
	body = Body.new(graph, _guard, 0)
	for message: Message in graph.children(Body.Field.INPUT):
		_read_input(message)
		_guard.subject = ""
	_guard.spend(Guard.PORTS, inputs.size() + body.outputs.size())


func _read_input(message: Message) -> void:
	var name: String = message.text(PairField.NAME)
	# Older exporters list the weights among the inputs too.
	if body.constants.has(name):
		return
	_guard.subject = "the input '%s'" % name
	if inputs.has(name):
		_guard.invalid("the name is used twice")
	var declared: Message = message.child(PairField.VALUE).child(TypeField.TENSOR)
	if not declared.has(TensorTypeField.SHAPE):
		_guard.refuse("no tensor shape is declared", "Export the network with input shapes")
	var shape: PackedInt64Array = []
	for dimension: Message in declared.child(TensorTypeField.SHAPE).children(ShapeField.DIMENSION):
		var length: int = dimension.integer(DimensionField.LENGTH)
		shape.append(length if dimension.has(DimensionField.LENGTH) and length != -1 else 1)
	var type: int = declared.integer(TensorTypeField.ELEMENT_TYPE)
	if TensorReader.check_type(type, _guard) and _guard.admit(shape):
		inputs[name] = Tensor.new(type, shape)
