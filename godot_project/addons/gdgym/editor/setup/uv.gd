@tool
extends Node
## Downloads uv, a small program that can fetch a Python, from PyPI.

const VERSION := "0.14.0"
const HOST := "https://files.pythonhosted.org/packages/"
# For each platform that has torch: the wheel's folder, its tag, and its SHA-256.
const WHEELS := {
	"Linux x86_64":
	[
		"82/2e/71128f4d8235d7d82560f0c9ab305f26880a2122e4402f464dff7aae14f1",
		"manylinux2014_x86_64.manylinux_2_17_x86_64",
		"db600d1278ae358b79cad74f956e1e147a9d234303dbf67c2749bb9f0446bb66",
	],
	"Linux arm64":
	[
		"c0/6d/7b67b9def9b7f3fa40141c2fba461f33e88d3c55f0be90e55c77386b201d",
		"manylinux_2_28_aarch64",
		"48006965143d897c13ea391911db5611305bddbfb87cd3703ee5ffe72515a471",
	],
	"macOS arm64":
	[
		"4f/b6/53273f03693939d28b735d44d37dadd578187efefab8f91e1b3fdfb5dbfe",
		"macosx_11_0_arm64",
		"facb765f1064d5831935155ff350e181a691aeb57671edac3df03e4fc19c43ee",
	],
	"Windows x86_64":
	[
		"bf/58/06a44d31faa6c149eb8ff52b5f8788a1a7ab49a99600d648c49c96d0f53d",
		"win_amd64",
		"bf2aa77b0798ddc74520593c4a89f37deca603761eec08a792587a934f42ecb3",
	],
}
const TIMEOUT_SECONDS := 900.0

## Empty on a platform with no wheel.
var url := ""
var sha256 := ""

var _request := HTTPRequest.new()


func _init() -> void:
	var wheel: Array = WHEELS.get("%s %s" % [OS.get_name(), Engine.get_architecture_name()], [])
	if wheel:
		url = HOST + "%s/uv-%s-py3-none-%s.whl" % [wheel[0], VERSION, wheel[1]]
		sha256 = wheel[2]
	# It reads one chunk a frame, and an editor in the background draws ten frames a second.
	_request.download_chunk_size = 1 << 22
	_request.timeout = TIMEOUT_SECONDS
	_request.tree_exiting.connect(cancel)  # It would stop without a word.
	add_child(_request)


static func program_in(folder: String) -> String:
	return folder.path_join("uv.exe" if OS.has_feature("windows") else "uv")


## Puts the program into [param folder]. Returns what went wrong, or nothing.
func fetch(folder: String) -> String:
	if url.is_empty():
		return "There is no download for this kind of computer."
	var settings := EditorInterface.get_editor_settings()
	_request.set_https_proxy(
		settings.get_setting("network/http_proxy/host"),
		settings.get_setting("network/http_proxy/port")
	)
	DirAccess.make_dir_recursive_absolute(folder)
	var wheel := folder.path_join("uv.whl")
	_request.download_file = wheel
	var problem := "Could not download %s." % url
	if _request.request(url) == OK:
		var reply: Array = await _request.request_completed
		if reply[0] == HTTPRequest.RESULT_SUCCESS and reply[1] == HTTPClient.RESPONSE_OK:
			problem = _unpack(wheel, program_in(folder))
	DirAccess.remove_absolute(wheel)
	return problem


func cancel() -> void:
	_request.cancel_request()
	_request.request_completed.emit(HTTPRequest.RESULT_REQUEST_FAILED, 0, [], [])


func _unpack(wheel: String, program: String) -> String:
	if FileAccess.get_sha256(wheel) != sha256:
		return "%s arrived with the wrong checksum, and was not used." % url
	var archive := ZIPReader.new()
	archive.open(wheel)
	var content := archive.read_file("uv-%s.data/scripts/%s" % [VERSION, program.get_file()])
	var file := FileAccess.open(program, FileAccess.WRITE)
	if file == null or not file.store_buffer(content):
		return "Could not write %s." % program
	file.close()
	if not OS.has_feature("windows"):
		FileAccess.set_unix_permissions(program, 0b111_101_101)
	return ""
