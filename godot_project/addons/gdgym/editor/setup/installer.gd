@tool
extends Node
## Makes the private environment from nothing, so that a broken one is mended by doing it again.

## A stage has begun. [param done] runs from 0 to 1.
signal advanced(stage: String, done: float)
## A line from the program that is running.
signal reported(line: String)

const Places := preload("places.gd")
const Step := preload("step.gd")
const Uv := preload("uv.gd")
const FETCHED_PYTHON := "3.13"
const PYTHON_NAMES: Array[String] = [
	"python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"
]
# torch and numba have no 32-bit builds, and come months late to each new Python.
const MAKE_ENVIRONMENT := """import sys
if not (3, 11) <= sys.version_info < (3, 15) or sys.maxsize < 2**32: sys.exit('Unsuitable Python')
import venv; venv.create(sys.argv[1], clear=True, symlinks=sys.platform != 'win32', with_pip=True)
"""
const RETRY := "Check the internet connection and the free disk space, then try again."

## What the failed stage wrote.
var details := PackedStringArray()
var cancelled := false
var uv := Uv.new()

var _step := Step.new()


func _init() -> void:
	_step.printed.connect(_on_printed)
	_step.logged.connect(reported.emit)
	add_child(_step)
	add_child(uv)


## Returns what went wrong and its remedy, or nothing.
func install() -> String:
	cancelled = false
	details = []
	if Places.package().is_empty():
		return "This copy of the addon lacks its server folder. Install the addon again."
	if DirAccess.make_dir_recursive_absolute(Places.environment()) != OK:
		return "Could not create %s. Check that you may write there." % Places.environment()
	DirAccess.remove_absolute(Places.complete_mark())
	advanced.emit("Making a Python environment", 0.05)
	if not await _make_environment(_system_pythons()) and not await _use_fetched_python():
		return "Could not get a Python. %s Or first install Python %s." % [RETRY, FETCHED_PYTHON]
	return await _install_packages()


func cancel() -> void:
	cancelled = true
	_step.kill()
	uv.cancel()


func _install_packages() -> String:
	advanced.emit("Downloading PyTorch and the other packages", 0.3)
	var python := Places.private_python()
	var pip: PackedStringArray = [python, "-I", "-u", "-X", "utf8", "-m", "pip", "install"]
	pip.append_array(["--no-input", "--disable-pip-version-check", "--prefer-binary"])
	pip.append_array(EditorInterface.get_editor_settings().get_setting(Places.PIP_SETTING))
	pip.append(Places.package())
	if not await _run(pip):
		var mirror := " A proxy or a mirror goes in the editor setting %s." % Places.PIP_SETTING
		return "Could not install the packages. " + RETRY + mirror
	advanced.emit("Checking that it runs", 0.9)
	if not await _run([python, "-P", "-c", "import gdgym.runs.trainer, onnxruntime"]):
		var windows := " PyTorch needs Microsoft's Visual C++ Redistributable."
		var remedy := windows if OS.has_feature("windows") else ""
		return (
			"gdgym was installed but does not run. Mend what is reported, and try again." + remedy
		)
	var mark := FileAccess.open(Places.complete_mark(), FileAccess.WRITE)
	if mark == null:
		return "Could not write %s. Check the free disk space." % Places.complete_mark()
	mark.close()  # In the editor, a file gets its name only now.
	return ""


func _system_pythons() -> PackedStringArray:
	var pythons := PackedStringArray()
	for program in PYTHON_NAMES:
		for path in Places.on_path(program):
			# These stand in for a Python, and open the Microsoft Store or Xcode's installer.
			var apple := OS.has_feature("macos") and path.begins_with("/usr/bin/")
			if not apple and not path.containsn("/Microsoft/WindowsApps/"):
				pythons.append(path)
	return pythons


## Tries each in turn, since one may be too old, or lack ensurepip as Debian's does.
func _make_environment(pythons: PackedStringArray) -> bool:
	for python in pythons:
		if await _run([python, "-I", "-c", MAKE_ENVIRONMENT, Places.environment()]):
			return true
	return false


func _use_fetched_python() -> bool:
	if cancelled:
		return false
	advanced.emit("Downloading Python, since this computer has none that fits", 0.1)
	var folder := Places.user_folder().path_join("python")
	var problem := await uv.fetch(folder)
	if problem:
		details = [problem]
		return false
	var fetch: PackedStringArray = [Uv.program_in(folder), "python", "install", FETCHED_PYTHON]
	# Nothing outside the folder changes, and a uv.toml in the project has no say.
	fetch.append_array(["--install-dir", folder, "--no-bin", "--no-registry"])
	fetch.append_array(["--no-cache", "--no-config", "--system-certs"])
	var fetched := await _run(fetch)
	DirAccess.remove_absolute(Uv.program_in(folder))
	var pythons := PackedStringArray()
	for build in DirAccess.get_directories_at(folder):
		if build.begins_with("cpython-"):
			var program := "python.exe" if OS.has_feature("windows") else "bin/python3"
			pythons.append(folder.path_join(build).path_join(program))
	return fetched and await _make_environment(pythons)


func _on_printed(line: String) -> void:
	if line.begins_with("Installing collected packages"):  # After this, pip is silent for long.
		advanced.emit("Unpacking the packages, which takes a few minutes", 0.6)
	else:
		reported.emit(line)


func _run(argv: PackedStringArray) -> bool:
	if cancelled:
		return false
	var succeeded := await _step.run(argv)
	details = _step.output + _step.errors  # The cause last, where the view opens.
	return succeeded
