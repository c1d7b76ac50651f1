@tool
extends RefCounted
## Lets the Play button train with a server in a container, or on another machine.

const Launch := preload("../drivers/launch.gd")
const Link := preload("../drivers/link.gd")
const Places := preload("setup/places.gd")

const ADDRESS_SETTING := "gdgym/server/address"
const TOKEN_SETTING := "gdgym/server/token"
## All that Play can be held up by, where the address does not answer.
const PATIENCE_MSEC := 1000
const MAX_BYTES := 1 << 20


static func add_settings() -> void:
	Places.add_setting(ADDRESS_SETTING, "", PROPERTY_HINT_NONE)
	Places.add_setting(TOKEN_SETTING, "", PROPERTY_HINT_PASSWORD)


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
		OS.set_environment(Launch.VARIABLE, JSON.stringify(server.merged(offer)))
		OS.unset_environment.call_deferred(Launch.VARIABLE)
	return offer is Dictionary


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
