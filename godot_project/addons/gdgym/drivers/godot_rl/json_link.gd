extends "../link.gd"
## The socket to a godot-rl server, on which every message is a JSON object.

const RETRY_MSEC := 50


func open(host: String, port: int, _token: String) -> void:
	# godot-rl starts the game first, and only then listens.
	var deadline := Time.get_ticks_msec() + CONNECT_MSEC
	while not _connect(host, port) and Time.get_ticks_msec() < deadline:
		OS.delay_msec(RETRY_MSEC)
	if not is_open:
		Problem.raise("No godot-rl server answers on port %d. Start it first." % port)
		return
	var handshake := read() if _speaks_soon() else {}
	if handshake.has("gdgym"):
		is_open = false
		Problem.raise(
			"Port %d is gdgym's, not godot-rl's. Let `gdgym train` start the game." % port
		)
	elif handshake.get("type") != "handshake" or read().get("type") != "env_info":
		is_open = false
		Problem.raise("The server on port %d does not open as godot-rl's does." % port)


## The protocol has no errors, but its server stops at an answer that it does not expect. On a
## socket that is merely closed, it would spin for ever.
func send_error(text: String) -> void:
	write({"type": "error", "message": text})
	is_open = false


func write(message: Dictionary) -> void:
	if is_open:
		var body := JSON.stringify(message, "", false).to_utf8_buffer()
		is_open = _peer.put_data(PackedInt32Array([body.size()]).to_byte_array() + body) == OK


## Waits for a message. Empty if it is no JSON object, or once the link is closed.
func read() -> Dictionary:
	var json := JSON.new()
	var parsed := json.parse(receive().get_string_from_utf8()) == OK
	return json.data if parsed and json.data is Dictionary else {}


func _speaks_soon() -> bool:
	var deadline := Time.get_ticks_msec() + CONNECT_MSEC
	while _peer.poll() == OK and _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		if _peer.get_available_bytes() > 0 or Time.get_ticks_msec() > deadline:
			return _peer.get_available_bytes() > 0
		OS.delay_msec(1)
	return false
