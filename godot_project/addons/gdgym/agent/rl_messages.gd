class_name RLMessages
extends RefCounted
## A side channel between a scene and the server, for state that is no agent's observation.
##
## A planner in Python can learn the whole map this way. With no server, nothing is sent or heard.

const _Link := preload("../drivers/link.gd")
const _Session := preload("../drivers/session.gd")


## Sends bytes, which reach the server with the next frame.
static func send(topic: String, content: PackedByteArray) -> void:
	var link := _Session.current().link
	if link:
		var named := topic.to_utf8_buffer()
		link.send(
			_Link.Kind.MESSAGE, PackedInt32Array([named.size()]).to_byte_array() + named + content
		)


## Has [param listener] called with the topic and the bytes of each message from the server. That
## happens while a decision is pending, before its actions arrive.
static func listen(listener: Callable) -> void:
	_Session.current().message_received.connect(listener)
