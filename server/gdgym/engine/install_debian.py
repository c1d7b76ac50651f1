"""Unpacks Debian's Godot with every library it needs, without root.

The packages come from a newer Debian than the host may run, so they bring their own C library.
apt works on a private state, and checks the archive's signature and each package's hash.
"""

import os
import platform
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gdgym.engine.progress import announce, progress_bar
from gdgym.engine.version import MINIMUM_TEXT
from gdgym.errors import GdgymError

SUITE = "forky"
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
STEP_SECONDS = 300.0
DOWNLOAD_SECONDS = 1800.0

PROGRAMS = ("godot", "godot-template-release", "godot-template-debug")
# The host's graphics drivers are built for another C library, so Mesa comes along.
SUPPORT_PACKAGES = ("patchelf", "libgl1", "libegl1", "libgl1-mesa-dri", "libglx-mesa0")

# Read after the host's settings. Its proxies and logins still apply; its hooks, its pins and any
# leniency about signatures do not.
_APT_SETTINGS = """
#clear APT::Update;
#clear APT::Default-Release;
Dir::Etc { SourceParts "/dev/null"; Preferences "/dev/null"; PreferencesParts "/dev/null"; };
APT::Install-Recommends "false";
APT::Install-Suggests "false";
APT::Get::AllowUnauthenticated "false";
Acquire::AllowInsecureRepositories "false";
Acquire::http::Timeout "30";
Acquire::Retries "2";
"""


def is_debian() -> bool:
    return _os_release().get("ID") == "debian"


def install(folder: Path) -> Path:
    """Fills the empty `folder` and returns the editor. The export templates lie beside it."""
    if not KEYRING.is_file():
        raise GdgymError(f"the keyring {KEYRING} is missing")
    with tempfile.TemporaryDirectory(dir=folder) as name:
        work = Path(name)
        apt = _private_apt(work)
        _update(apt, work / "sources.list")
        _unpack(_download(apt, work / "archives"), folder / "root")
    _bind(folder / "root", folder / "bin")
    return folder / "bin/godot"


def _os_release() -> dict[str, str]:
    try:
        return platform.freedesktop_os_release()
    except OSError:
        return {}


def _mirrors() -> list[str]:
    """The host's sources that may be Debian's archive. Any other fails the signature check."""
    codename = _os_release().get("VERSION_CODENAME")
    suites = {codename, "oldstable", "stable", "testing", "unstable", "sid"}
    columns = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    listing = _run("apt-get", "indextargets", "--no-release-info", "--format", columns)
    sources = re.findall(r"^(\S+) (\S+) main$", listing, re.MULTILINE)
    mirrors = dict.fromkeys(uri for uri, suite in sources if suite in suites)
    return sorted(mirrors, key=lambda uri: not uri.endswith("/debian/"))


def _private_apt(work: Path) -> list[str]:
    """An apt-get command that keeps all its state in `work`."""
    (work / "lists/partial").mkdir(parents=True)
    (work / "archives/partial").mkdir(parents=True)
    (work / "status").touch()  # With nothing installed, apt fetches every dependency.
    (work / "apt.conf").write_text(_APT_SETTINGS)
    return [
        "apt-get",
        "-qq",
        f"--config-file={work / 'apt.conf'}",
        f"--option=Dir::Etc::SourceList={work / 'sources.list'}",
        f"--option=Dir::State={work}",
        f"--option=Dir::State::Lists={work / 'lists'}",
        f"--option=Dir::State::status={work / 'status'}",
        f"--option=Dir::Cache={work}",
        f"--option=Dir::Cache::Archives={work / 'archives'}",
    ]


def _update(apt: list[str], sources: Path) -> None:
    announce(f"Reading the package list of Debian {SUITE}")
    failures = []
    for mirror in _mirrors():
        sources.write_text(f"deb [signed-by={KEYRING} target=Packages] {mirror} {SUITE} main\n")
        try:
            _run(*apt, "update", "--error-on=any")
            return
        except GdgymError as error:
            failures.append(error)
    raise failures[0] if failures else GdgymError("apt has no Debian source")


def _download(apt: list[str], archives: Path) -> list[Path]:
    wanted = [f"{name} (>= {MINIMUM_TEXT})" for name in PROGRAMS] + list(SUPPORT_PACKAGES)
    command = [*apt, "satisfy", "--download-only", *wanted]
    sizes = re.findall(r"^'.+' \S+ (\d+)", _run(*command, "--print-uris"), re.MULTILINE)
    with progress_bar(f"Downloading {len(sizes)} packages", sum(map(int, sizes))) as bar:

        def show_progress() -> None:
            with suppress(FileNotFoundError):  # apt moves each file as it completes.
                bar.update(sum(file.stat().st_size for file in archives.rglob("*.deb")) - bar.n)

        _run(*command, seconds=DOWNLOAD_SECONDS, meanwhile=show_progress)
        show_progress()
    return sorted(archives.glob("*.deb"))


def _unpack(packages: list[Path], root: Path) -> None:
    with progress_bar("Unpacking", sum(package.stat().st_size for package in packages)) as bar:
        for package in packages:
            _run("dpkg-deb", "--extract", package, root)
            bar.update(package.stat().st_size)


def _bind(root: Path, programs: Path) -> None:
    """Makes the programs use the unpacked loader and libraries.

    A wrapper script would not do: Godot finds a game's pack, and starts its child processes,
    through its own path. The paths are absolute so that games copied from the templates run too.
    """
    loader = next(root.glob("usr/lib/*-linux-*/ld-linux*.so.*"), None)
    if loader is None:
        raise GdgymError("the packages hold no dynamic loader")
    lib = loader.parent
    patchelf = (loader, "--library-path", lib, root / "usr/bin/patchelf")
    # A library with a search path of its own would ignore the program's.
    for library in (*lib.glob("libpulse.so.*"), *lib.glob("libLLVM.so.*")):
        if not library.is_symlink():
            _run(*patchelf, "--remove-rpath", library)
    programs.mkdir()
    for name in PROGRAMS:
        program = programs / name
        unpacked = root / "usr/bin" / name
        if not unpacked.is_file():
            raise GdgymError(f"the packages hold no /usr/bin/{name}")
        unpacked.rename(program)
        search = ("--force-rpath", "--set-rpath", f"{lib}:{lib / 'pulseaudio'}")
        _run(*patchelf, "--set-interpreter", loader, *search, program)


def _run(
    *command: str | Path,
    seconds: float = STEP_SECONDS,
    meanwhile: Callable[[], None] = lambda: None,
) -> str:
    """Returns the command's output, and calls `meanwhile` a few times a second until then."""
    name = Path(command[0]).name
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            env=os.environ | {"LC_ALL": "C.UTF-8"},
        )
    except OSError as error:
        raise GdgymError(f"{name} cannot be run ({error.strerror})") from error
    deadline = time.monotonic() + seconds
    with process:
        try:
            while time.monotonic() < deadline:
                try:
                    output, _ = process.communicate(timeout=0.2)
                except subprocess.TimeoutExpired:
                    meanwhile()
                    continue
                if process.returncode != 0:
                    raise GdgymError(f"{name} failed ({' '.join(output.split())[-500:]})")
                return output
        finally:
            process.kill()
    raise GdgymError(f"{name} did not finish within {seconds:g} s")
