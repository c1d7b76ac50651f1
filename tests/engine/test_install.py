"""Both installers, against a server on loopback. The Debian tests run the real apt."""

import hashlib
import http.server
import io
import os
import platform
import shutil
import subprocess
import sys
import threading
import zipfile
from email.utils import formatdate

import filelock
import pytest

from gdgym.engine import install, install_debian, install_official
from gdgym.errors import GdgymError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")

GODOT = "#!/bin/sh\necho 4.6.3.stable.official.abc123\n"
ARCHIVE, EXECUTABLE = install_official.release_names(platform.system(), platform.machine())
SUMS = "SHA512-SUMS.txt"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.requests.append(name)
        if name not in self.server.files:
            self.send_error(404)
            return
        body = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        half = len(body) // 2
        self.wfile.write(body[:half])
        if name == self.server.stall:
            self.server.stalled.set()
            self.server.resume.wait(30)
        if name != self.server.cut_off:
            self.wfile.write(body[half:])

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests = {}, []
        self.stall = self.cut_off = None
        self.stalled, self.resume = threading.Event(), threading.Event()

    def publish(self, members):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            for name, text in members.items():
                files.writestr(name, text)
        self.files[ARCHIVE] = archive.getvalue()
        checksum = hashlib.sha512(archive.getvalue()).hexdigest()
        self.files[SUMS] = f"{'0' * 128}  other.zip\n{checksum}  {ARCHIVE}\n".encode()

    def handle_error(self, *_):
        pass  # Some tests hang up on purpose.


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        server.publish({EXECUTABLE: GODOT})
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(install_official, "RELEASE_URL", server.url)
        monkeypatch.setattr(install_debian, "is_debian", lambda: False)
        yield server
        server.resume.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def engines(tmp_path, monkeypatch):
    monkeypatch.setenv("GDGYM_CACHE", str(tmp_path / "mon caché"))
    return tmp_path / "mon caché/engines"


@pytest.fixture
def start_installer(server):
    code = (
        "from gdgym.engine import install, install_debian, install_official\n"
        f"install_official.RELEASE_URL = {server.url!r}\n"
        "install_debian.is_debian = lambda: False\n"
        "install.install_godot()"
    )
    return lambda: subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True)


def test_a_release_is_installed_once_and_quietly(server, engines, capfd):
    program = install.install_godot()
    assert program == engines / "official" / EXECUTABLE
    assert subprocess.check_output([program]).startswith(b"4.6.3")
    printed = capfd.readouterr()
    assert printed.out == ""
    assert [line.split()[0] for line in printed.err.splitlines()] == ["Downloading", "Installed"]
    assert install.install_godot() == program
    assert server.requests == [SUMS, ARCHIVE]


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    install.install_godot()
    assert "100%|" in terminal.getvalue()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda s: s.files.update({ARCHIVE: s.files[ARCHIVE] + b"!"}), "does not match"),
        (lambda s: s.files.update({SUMS: b"<html>Sign in</html>"}), "does not list"),
        (lambda s: s.files.pop(ARCHIVE), "404"),
        (lambda s: s.files.pop(SUMS), "404"),
        (lambda s: setattr(s, "cut_off", ARCHIVE), "cut off"),
        (lambda s: setattr(s, "cut_off", SUMS), "IncompleteRead"),
        (lambda s: s.publish({EXECUTABLE: GODOT, "../escaped": ""}), "outside its folder"),
        (lambda s: s.publish({"readme": ""}), "does not hold"),
        (lambda s: s.publish({EXECUTABLE: GODOT.replace("4.6", "4.5")}), "too old"),
    ],
)
def test_a_bad_download_is_refused_and_leaves_nothing(server, engines, spoil, cause):
    spoil(server)
    with pytest.raises(GdgymError, match=f"{cause}.*--godot"):
        install.install_godot()
    assert {path.name for path in engines.iterdir()} <= {"install.lock"}


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr(install_official, "SILENCE_SECONDS", 0.2)
    server.stall = ARCHIVE
    with pytest.raises(GdgymError, match="timed out"):
        install.install_godot()


def test_a_killed_install_is_done_again(server, engines, start_installer):
    server.stall = ARCHIVE
    with start_installer() as installer:
        assert server.stalled.wait(30)
        installer.kill()
    server.resume.set()
    assert (engines / "official").is_dir()
    assert list(install.installed()) == []
    assert install.install_godot().read_text() == GODOT


def test_a_damaged_install_is_done_again():
    install.install_godot().write_text("")
    assert install.install_godot().read_text() == GODOT


def test_two_processes_share_one_download(server, start_installer):
    server.stall = ARCHIVE
    with start_installer() as first:
        assert server.stalled.wait(30)
        with start_installer() as second:
            assert second.stderr.readline().startswith("Waiting")
            server.resume.set()
            assert (first.wait(), second.wait()) == (0, 0)
    assert server.requests == [SUMS, ARCHIVE]


def test_waiting_for_the_lock_times_out(engines, monkeypatch):
    monkeypatch.setattr(install, "LOCK_SECONDS", 0.1)
    engines.mkdir(parents=True)
    with filelock.FileLock(engines / "install.lock"), pytest.raises(GdgymError, match="has held"):
        install.install_godot()


def test_an_unusable_cache_is_explained(engines):
    engines.parent.touch()
    assert list(install.installed()) == []
    with pytest.raises(GdgymError, match="GDGYM_CACHE"):
        install.install_godot()


@pytest.mark.parametrize(
    ("system", "machine", "archive", "executable"),
    [
        ("Linux", "x86_64", "_linux.x86_64.zip", "_linux.x86_64"),
        ("Linux", "aarch64", "_linux.arm64.zip", "_linux.arm64"),
        ("Windows", "AMD64", "_win64.exe.zip", "_win64.exe"),
        ("Windows", "ARM64", "_windows_arm64.exe.zip", "_windows_arm64.exe"),
        ("Darwin", "arm64", "_macos.universal.zip", "Godot.app/Contents/MacOS/Godot"),
    ],
)
def test_each_platform_gets_its_own_build(system, machine, archive, executable):
    names = install_official.release_names(system, machine)
    assert names[0] == f"Godot_v{install_official.RELEASE}{archive}"
    assert names[1].endswith(executable)


def test_an_unknown_platform_is_explained(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    with pytest.raises(GdgymError, match=r"no official build.*riscv64"):
        install.install_godot()


def run(*command, stdin=None):
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def gpg(tmp_path_factory):
    if not all(map(shutil.which, ("apt-get", "dpkg-deb", "gpg", "gpgconf"))):
        pytest.skip("needs apt and gpg")
    home = tmp_path_factory.mktemp("gpg")
    command = ("gpg", "--homedir", home, "--batch", "--passphrase", "")
    for name in ("archive", "stranger"):
        run(*command, "--quick-generate-key", name, "ed25519")
    yield command
    run("gpgconf", "--homedir", home, "--kill", "gpg-agent")


@pytest.fixture
def debian(server, gpg, tmp_path, monkeypatch):
    """A Debian whose only mirror is the server. Returns a function that stocks the mirror."""
    (tmp_path / "sources.list").write_text(f"deb {server.url}/debian stable main\n")
    (tmp_path / "apt.conf").write_text(
        f'Dir::Etc {{ SourceList "{tmp_path}/sources.list"; SourceParts "/dev/null"; '
        'Parts "/dev/null"; Main "/dev/null"; };\n'
        # Habits of a host that the install must not pick up.
        'Acquire::AllowInsecureRepositories "true"; APT::Get::AllowUnauthenticated "true";\n'
        'APT::Default-Release "stable"; APT::Update::Pre-Invoke { "false"; };\n'
    )
    (tmp_path / "keyring.gpg").write_bytes(run(*gpg, "--export", "archive"))
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    monkeypatch.setattr(install_debian, "KEYRING", tmp_path / "keyring.gpg")
    monkeypatch.setattr(install_debian, "is_debian", lambda: True)
    architecture = run("dpkg", "--print-architecture").decode().strip()

    def stock(version="4.6.3", signer="archive"):
        others = (*install_debian.PROGRAMS[1:], *install_debian.SUPPORT_PACKAGES)
        control = (
            f"Package: godot\nVersion: {version}\nArchitecture: all\nMaintainer: nobody\n"
            f"Provides: {', '.join(f'{name} (= {version})' for name in others)}\nDescription: x\n"
        )
        contents = {f"usr/bin/{name}": GODOT for name in install_debian.PROGRAMS}
        contents |= {"usr/lib/any-linux-gnu/ld-linux.so.2": "#!/bin/sh\n"}
        for name, text in (contents | {"DEBIAN/control": control}).items():
            path = tmp_path / "package" / name
            path.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755)
        run("dpkg-deb", "--build", tmp_path / "package", tmp_path / "godot.deb")
        package = (tmp_path / "godot.deb").read_bytes()
        index = (
            f"{control}Filename: godot.deb\nSize: {len(package)}\n"
            f"SHA256: {hashlib.sha256(package).hexdigest()}\n"
        ).encode()
        index_name = f"main/binary-{architecture}/Packages"
        release = (
            f"Codename: {install_debian.SUITE}\nDate: {formatdate(usegmt=True)}\n"
            f"Architectures: {architecture}\nComponents: main\n"
            f"SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} {index_name}\n"
        ).encode()
        suite = f"debian/dists/{install_debian.SUITE}"
        server.files["debian/godot.deb"] = package
        server.files[f"{suite}/{index_name}"] = index
        signed = run(*gpg, "--local-user", signer, "--clearsign", stdin=release)
        server.files[f"{suite}/InRelease"] = signed

    return stock


def test_debian_gets_its_signed_package_with_the_templates(debian, server, engines, capfd):
    debian()
    program = install.install_godot()
    assert program == engines / "debian/bin/godot"
    assert (program.parent / "godot-template-release").is_file()
    assert (program.parent / "godot-template-debug").is_file()
    assert {path.name for path in program.parents[1].iterdir()} == {"bin", "root", "installed.txt"}
    assert ARCHIVE not in server.requests
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no keyring", "keyring"),
        ("no source", "no Debian source"),
        ("wrong signer", "not signed"),
        ("altered package", "Hash Sum mismatch"),
        ("too old", "apt-get failed"),
        ("stalled", "did not finish"),
    ],
)
def test_debian_gives_way_to_the_official_release(
    debian, server, engines, tmp_path, monkeypatch, capfd, fault, cause
):
    debian(
        version="4.5" if fault == "too old" else "4.6.3",
        signer="stranger" if fault == "wrong signer" else "archive",
    )
    if fault == "no keyring":
        install_debian.KEYRING.unlink()
    elif fault == "no source":
        (tmp_path / "sources.list").write_text("")
    elif fault == "altered package":
        server.files["debian/godot.deb"] = server.files["debian/godot.deb"][::-1]
    elif fault == "stalled":
        monkeypatch.setattr(install_debian, "DOWNLOAD_SECONDS", 0.3)
        server.stall = "debian/godot.deb"
    assert install.install_godot() == engines / "official" / EXECUTABLE
    assert cause in capfd.readouterr().err
    assert not (engines / "debian").exists()
