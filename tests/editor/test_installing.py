"""The panel's setup view, in the real editor. Nothing here reaches beyond this machine."""

import hashlib
import io
import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import psutil
import pytest

import gdgym

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses XDG folders and sh")

OFFLINE = ["--no-index", "--no-deps", "--ignore-installed", "--no-compile"]


class Editor:
    """Passes each request to test_installing.gd, and returns what the view then shows."""

    def __init__(self, process, home):
        self.process, self.home = process, home

    def __call__(self, *request):
        self.process.stdin.write(json.dumps(request) + "\n")
        self.process.stdin.flush()
        for line in self.process.stdout:
            assert "ERROR" not in line and "WARNING" not in line, line
            if line.startswith("view "):
                return json.loads(line.removeprefix("view "))
        raise AssertionError("The editor ended.")


@pytest.fixture(scope="module")
def running_editor(tmp_path_factory, godot):
    """On an empty project, into which the zip is unpacked."""
    home = tmp_path_factory.mktemp("home") / "Zoé's files"
    game = home / "my game"
    subprocess.run([sys.executable, "-m", "gdgym", "init", "--zip", home / "a.zip"], check=True)
    shutil.unpack_archive(home / "a.zip", game)
    shutil.copy(Path(__file__).with_suffix(".gd"), game / "addons/driver.gd")
    (game / "addons/plugin.cfg").write_text(
        '[plugin]\nname="d"\ndescription=""\nauthor=""\nversion=""\nscript="driver.gd"'
    )
    (game / "project.godot").write_text(
        'config_version=5\n[editor_plugins]\nenabled=PackedStringArray("res://addons/plugin.cfg")'
    )
    for name in ("gdgym.py", "random.py", "venv.py", "pip.py"):
        (game / name).write_text("raise SystemExit('shadowed')")
    variables = {f"XDG_{kind}_HOME": str(home / kind) for kind in ("CONFIG", "DATA", "CACHE")}
    variables |= {"GDGYM_PYTHON": "", "PYTHONPATH": sysconfig.get_path("purelib")}
    (home / "CACHE").mkdir()
    with subprocess.Popen(
        [godot, "--headless", "--editor", "--path", game],
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            yield Editor(process, home)
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def no_engine_is_left_running():
    """Replaces the usual check, since these tests share one editor."""


@pytest.fixture
def editor(running_editor, tmp_path):
    """With nothing installed or set, and only `tmp_path` on the PATH."""
    shutil.rmtree(running_editor.home / "CACHE/gdgym", ignore_errors=True)
    running_editor("variable", "PATH", str(tmp_path))
    running_editor("variable", "GDGYM_PYTHON", "")
    running_editor("setting", "gdgym/python", "")
    running_editor("setting", "gdgym/pip_options", OFFLINE)
    running_editor("uv", "", "")
    yield running_editor
    running_editor("close")
    assert not psutil.Process(running_editor.process.pid).children()


@pytest.fixture
def served(tmp_path):
    """The address of `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def ends(process):
    """Not every container reaps an orphan."""
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            process.wait(0.1)
        except psutil.NoSuchProcess:
            return True
        except psutil.TimeoutExpired:
            continue
    return False


def fake_gdgym(path, version=gdgym.__version__):
    return program(path, f"echo gdgym {version}")


def test_the_addon_from_the_zip_can_be_enabled(editor):
    assert editor("enable")["enabled"]


def test_the_search_goes_in_order(editor, tmp_path):
    user = editor.home / "CACHE/gdgym"
    private = user / "environments" / gdgym.__version__

    on_path = fake_gdgym(tmp_path / "gdgym")
    assert editor("open")["found"] == [on_path]
    python = fake_gdgym(private / "bin/python")
    (user / "python.txt").write_text(noted := fake_gdgym(tmp_path / "notéd"), "utf-8")
    assert editor("open")["found"] == [noted, "-P", "-m", "gdgym"]
    (private / "complete").touch()
    assert editor("open")["found"][0] == python
    editor("setting", "gdgym/python", chosen := fake_gdgym(tmp_path / "chosen"))
    assert editor("open")["found"][0] == chosen
    editor("variable", "GDGYM_PYTHON", variable := fake_gdgym(tmp_path / "variable"))
    view = editor("open")
    assert (view["found"][0], view["text"]) == (variable, "")


def test_no_program_of_the_project_is_run(editor):
    folder = editor.home / "my game/.bin"
    fake_gdgym(folder / "gdgym")
    editor("variable", "PATH", f".bin:{folder}")
    assert not editor("open")["found"]


def test_another_version_is_named_and_another_python_can_be_chosen(editor, tmp_path):
    fake_gdgym(tmp_path / "gdgym", "0.1.0")
    view = editor("open")
    assert f"has gdgym 0.1.0, but this addon is {gdgym.__version__}" in view["text"]
    assert "Update" in view["buttons"]
    assert "is not a Python 3.11" in editor("choose", str(tmp_path / "missing"))["text"]
    assert editor("choose", good := fake_gdgym(tmp_path / "good"))["found"][0] == good


def test_a_failed_install_is_shown_and_the_next_one_works(editor, tmp_path, project):
    program(tmp_path / "python3", "echo no ensurepip; exit 1")
    (tmp_path / "python").symlink_to(Path(sys.executable).resolve())
    assert editor("open")["buttons"][0] == "Install"
    assert not (editor.home / "CACHE/gdgym").exists()

    editor("setting", "gdgym/pip_options", [*OFFLINE, "--wrong-option"])
    view = editor("press", "Install")
    assert "Could not install the packages" in view["text"] and "--wrong-option" in view["text"]

    editor("setting", "gdgym/pip_options", OFFLINE)
    view = editor("press", "Install")
    command = view["found"]
    assert command, view["text"]
    assert Path(command[0]).is_relative_to(editor.home / "CACHE/gdgym")
    assert editor("open")["found"] == command

    # What was installed has neither examples nor an addon, and needs neither to run a game.
    options = {"env": os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}, "text": True}
    scene = project.agents(count=2)
    checked = subprocess.run([*command, "check", scene, "--json"], capture_output=True, **options)
    assert json.loads(checked.stdout)["agents"] == {"hero": 2}
    refused = subprocess.run([*command, "init", scene.parent], capture_output=True, **options)
    assert "has no copy of the addon" in refused.stderr


def test_cancel_ends_the_program_and_tries_no_other(editor, tmp_path):
    program(tmp_path / "python3", "/bin/sleep 60 & echo working; wait")
    program(tmp_path / "python", f": > '{tmp_path}/tried'")
    editor("open")
    assert editor("press", "Install", "working")["buttons"] == ["Cancel"]
    started = psutil.Process(editor.process.pid).children(recursive=True)
    view = editor("press", "Cancel")
    assert view["buttons"][0] == "Install" and "Could not" not in view["text"]
    assert len(started) == 2 and all(map(ends, started))
    assert not (tmp_path / "tried").exists()
    editor("press", "Install", "working")  # Closing the view must end it too.


def test_with_no_python_one_is_fetched_by_a_uv_of_the_right_checksum(editor, tmp_path, served):
    python = program(tmp_path / "fetched", "echo the fetched Python; read never")
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(
            f"uv-{editor('open')['uv_version']}.data/scripts/uv",
            '#!/bin/sh\nPATH=/bin:/usr/bin; to="$5/cpython-$3/bin"\n'
            f'mkdir -p "$to"; cp "{python}" "$to/python3"',
        )
    (tmp_path / "uv.whl").write_bytes(wheel.getvalue())
    checksum = hashlib.sha256(wheel.getvalue()).hexdigest()

    editor("uv", f"{served}/missing.whl", checksum)
    assert "Could not download" in editor("press", "Install")["text"]
    editor("uv", f"{served}/uv.whl", "0" * 64)
    assert "wrong checksum" in editor("press", "Install")["text"]
    assert not any((editor.home / "CACHE/gdgym/python").iterdir())
    editor("uv", f"{served}/uv.whl", checksum)
    assert "the fetched Python" in editor("press", "Install", "the fetched Python")["text"]


def test_a_download_can_be_cancelled(editor):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        editor("uv", f"http://127.0.0.1:{silent.getsockname()[1]}/uv.whl", "")
        editor("open")
        assert editor("press", "Install", "Downloading Python")["buttons"] == ["Cancel"]
        assert editor("press", "Cancel")["buttons"][0] == "Install"
        editor("press", "Install", "Downloading Python")
        editor("close")
