@tool
extends RefCounted
## One node of an ONNX graph, as the file has it.

enum Field { INPUT = 1, OUTPUT = 2, NAME = 3, OPERATOR = 4, ATTRIBUTE = 5, DOMAIN = 7 }
enum AttributeField { NAME = 1, FLOAT = 2, INT = 3, TEXT = 4, TENSOR = 5, FLOATS = 7, INTS = 8 }
enum AttributeType { FLOAT = 1, INT = 2, TEXT = 3, TENSOR = 4, FLOATS = 6, INTS = 7 }

const Guard := preload("../guard.gd")
const Message := preload("message.gd")
const TensorReader := preload("tensor_reader.gd")

## The two names of the domain of standard operators.
const STANDARD_DOMAINS: PackedStringArray = ["", "ai.onnx"]

const _GRAPH_FIELD: int = 6
const _ATTRIBUTE_TYPE_FIELD: int = 20

## The operator's name, with its domain in front unless that is the standard one.
var operator: String
## How errors refer to the node.
var description: String
## Names of tensors. An empty one is an omitted optional input.
var inputs: PackedStringArray
var outputs: PackedStringArray
## An attribute of a kind that is never read, such as a list of texts, is null.
var attributes: Dictionary[String, Variant] = {}
## The branches of an If, still unread.
var subgraphs: Dictionary[String, Message] = {}
## The same, as the Body that holds this node has read them.
var branches: Dictionary[String, RefCounted] = {}


func _init(message: Message, guard: Guard) -> void:
	var domain: String = message.text(Field.DOMAIN)
	operator = ("" if domain in STANDARD_DOMAINS else domain + ".") + message.text(Field.OPERATOR)
	inputs = message.texts(Field.INPUT)
	outputs = message.texts(Field.OUTPUT)
	var name: String = message.text(Field.NAME)
	description = "the %s node '%s'" % [operator, name if name else "".join(outputs.slice(0, 1))]
	guard.subject = description
	for attribute: Message in message.children(Field.ATTRIBUTE):
		var key: String = attribute.text(AttributeField.NAME)
		if operator == "If" and attribute.has(_GRAPH_FIELD):
			subgraphs[key] = attribute.child(_GRAPH_FIELD)
		else:
			attributes[key] = _read_attribute(attribute, guard)
	guard.subject = ""


static func _read_attribute(message: Message, guard: Guard) -> Variant:
	var value: Variant = null
	match message.integer(_ATTRIBUTE_TYPE_FIELD):
		AttributeType.FLOAT:
			var numbers: PackedFloat32Array = message.floats(AttributeField.FLOAT)
			value = 0.0 if numbers.is_empty() else numbers[-1]
		AttributeType.INT:
			value = message.integer(AttributeField.INT)
		AttributeType.TEXT:
			value = message.text(AttributeField.TEXT)
		AttributeType.TENSOR:
			value = TensorReader.read(message.child(AttributeField.TENSOR), guard)
		AttributeType.FLOATS:
			value = message.floats(AttributeField.FLOATS)
		AttributeType.INTS:
			value = message.integers(AttributeField.INTS)
	return value
