extends RefCounted
## The socket to the server: framing and the handshake. See docs/protocol.md.

enum Kind { HELLO = 1, BEHAVIOR, FRAME, TALLY, ERROR, ACTIONS, RESET, GET_TALLY, MESSAGE, SETTINGS }

const Problem := preload("../agent/problem.gd")

const PROTOCOL := 1
const MAX_MESSAGE_BYTES := 256 << 20
const CONNECT_MSEC := 10000

var is_open := false

var _peer := StreamPeerTCP.new()


static func framed(kind: Kind, body: PackedByteArray) -> PackedByteArray:
	var message := PackedInt32Array([body.size() + 4, kind]).to_byte_array()
	message.append_array(body)
	return message


func open(host: String, port: int, token: String) -> void:
	if not _connect(host, port):
		Problem.raise("No server answers on port %d. Start `gdgym train` first." % port)
		return
	# The server opens with a handshake and a request. It is the one to judge the versions.
	receive()
	receive()
	send_json(Kind.HELLO, {"protocol": PROTOCOL, "token": token})


func send(kind: Kind, body: PackedByteArray) -> void:
	if is_open:
		is_open = _peer.put_data(framed(kind, body)) == OK


func send_json(kind: Kind, body: Dictionary) -> void:
	send(kind, JSON.stringify(body, "", false, true).to_utf8_buffer())


func send_error(text: String) -> void:
	send_json(Kind.ERROR, {"message": text})


## Waits for a message, and returns it with its kind in front. Empty once the link is closed.
## The game stands still meanwhile. Blocking is the fastest wait, and ends if the server does.
func receive() -> PackedByteArray:
	var header := _read(4)
	if not is_open:
		return header
	var size := header.decode_u32(0)
	if size < 4 or size > MAX_MESSAGE_BYTES:
		Problem.raise("The server sent a message of %d bytes. Is it gdgym?" % size)
		is_open = false
	return _read(size)


func _connect(host: String, port: int) -> bool:
	_peer.disconnect_from_host()
	_peer.connect_to_host(host, port)
	var deadline := Time.get_ticks_msec() + CONNECT_MSEC
	while _peer.poll() == OK and _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		if Time.get_ticks_msec() > deadline:
			break
		OS.delay_msec(1)
	is_open = _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED
	if is_open:
		_peer.set_no_delay(true)
	return is_open


func _read(size: int) -> PackedByteArray:
	if is_open:
		var result := _peer.get_data(size)
		is_open = result[0] == OK
		if is_open:
			return result[1]
	return PackedByteArray()
