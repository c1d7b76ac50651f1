@tool
extends RefCounted
## Lets the Play button train with a server in a container, or on another machine, or with
## godot-rl's.

const Launch := preload("../drivers/launch.gd")
const Link := preload("../drivers/link.gd")
const Places := preload("setup/places.gd")

const ADDRESS_SETTING := "gdgym/server/address"
const TOKEN_SETTING := "gdgym/server/token"
const GODOT_RL_SETTING := "gdgym/server/godot_rl"
const GODOT_RL_PORT_SETTING := "gdgym/server/godot_rl_port"
## All that Play can be held up by, where the address does not answer.
const PATIENCE_MSEC := 1000
const MAX_BYTES := 1 << 20


static func add_settings() -> void:
	Places.add_setting(ADDRESS_SETTING, "", PROPERTY_HINT_NONE)
	Places.add_setting(TOKEN_SETTING, "", PROPERTY_HINT_PASSWORD)
	Places.add_setting(GODOT_RL_SETTING, false, PROPERTY_HINT_NONE)
	Places.add_setting(GODOT_RL_PORT_SETTING, 11008, PROPERTY_HINT_NONE)


## If godot-rl is wanted and is waiting, has the game that starts in this frame connect to it.
static func invite_godot_rl() -> bool:
	var settings := EditorInterface.get_editor_settings()
	if not settings.get_setting(GODOT_RL_SETTING):
		return false
	var port: int = settings.get_setting(GODOT_RL_PORT_SETTING)
	if port < 1 or port > 65535:
		push_error("gdgym: the editor setting %s must be 1 to 65535." % GODOT_RL_PORT_SETTING)
		return false
	# It accepts only one connection. So this does not connect, but sees whether the port is taken.
	if TCPServer.new().listen(port, "127.0.0.1") != ERR_ALREADY_IN_USE:
		return false
	_hand_over({"godot_rl": true, "port": port, "seed": 0, "unthrottle": true})
	return true


## If that server is waiting, hands its settings to the game that starts in this frame.
static func invite() -> bool:
	var settings := EditorInterface.get_editor_settings()
	var address: String = settings.get_setting(ADDRESS_SETTING).strip_edges()
	if address.is_empty():
		return false
	var parts := address.rsplit(":", true, 1)
	if parts.size() < 2 or parts[1].to_int() < 1 or parts[1].to_int() > 65535:
		push_error("gdgym: write the editor setting %s as 127.0.0.1:11008." % ADDRESS_SETTING)
		return false
	var server := {
		"host": parts[0].trim_prefix("[").trim_suffix("]"),
		"port": parts[1].to_int(),
		"token": settings.get_setting(TOKEN_SETTING).strip_edges(),
	}
	var messages := _ask(server)
	if messages.size() < 2:
		return false  # Docker accepts a connection even when nothing listens behind it.
	if messages.size() == 2 or messages[2].decode_u32(0) != Link.Kind.SETTINGS:
		push_error("gdgym: %s refused the token. Check the setting %s." % [address, TOKEN_SETTING])
		return false
	var offer: Variant = JSON.parse_string(messages[2].slice(4).get_string_from_utf8())
	if offer is Dictionary:
		offer.erase("models")  # A server has no say in which of this machine's files are read.
		_hand_over(server.merged(offer))
	return offer is Dictionary


static func _hand_over(settings: Dictionary) -> void:
	OS.set_environment(Launch.VARIABLE, JSON.stringify(settings))
	OS.unset_environment.call_deferred(Launch.VARIABLE)


# Returns the server's two opening messages and its answer, or as many of them as came.
static func _ask(server: Dictionary) -> Array[PackedByteArray]:
	var peer := StreamPeerTCP.new()
	var deadline := Time.get_ticks_msec() + PATIENCE_MSEC
	var messages: Array[PackedByteArray] = []
	var data := PackedByteArray()
	peer.connect_to_host(server.host, server.port)
	while messages.size() < 3 and Time.get_ticks_msec() < deadline and data.size() < MAX_BYTES:
		var size := data.decode_u32(0) if data.size() >= 4 else MAX_BYTES
		if size >= 4 and data.size() >= 4 + size:
			messages.append(data.slice(4, 4 + size))
			data = data.slice(4 + size)
			if messages.size() == 2:
				var hello := {"protocol": Link.PROTOCOL, "token": server.token, "asking": true}
				peer.put_data(Link.framed(Link.Kind.HELLO, JSON.stringify(hello).to_utf8_buffer()))
			continue
		peer.poll()
		if peer.get_status() == StreamPeerTCP.STATUS_CONNECTED:
			data.append_array(peer.get_partial_data(peer.get_available_bytes())[1])
		elif peer.get_status() != StreamPeerTCP.STATUS_CONNECTING:
			break
		OS.delay_msec(1)
	return messages
