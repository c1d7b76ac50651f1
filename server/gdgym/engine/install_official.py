"""Downloads an official Godot release and checks it against its published SHA-512."""

import hashlib
import http.client
import platform
import tempfile
import urllib.request
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gdgym.engine.progress import progress_bar
from gdgym.errors import GdgymError

RELEASE = "4.6.3-stable"
RELEASE_URL = f"https://github.com/godotengine/godot/releases/download/{RELEASE}"
SILENCE_SECONDS = 30.0

_BUILDS = {
    ("Linux", "x86_64"): "linux.x86_64",
    ("Linux", "aarch64"): "linux.arm64",
    ("Windows", "AMD64"): "win64.exe",
    ("Windows", "ARM64"): "windows_arm64.exe",
    ("Darwin", "x86_64"): "macos.universal",
    ("Darwin", "arm64"): "macos.universal",
}


def install(folder: Path) -> Path:
    """Unpacks the release into the empty `folder` and returns the executable."""
    archive_name, executable = release_names(platform.system(), platform.machine())
    expected = _published_checksum(archive_name)
    with tempfile.TemporaryFile(dir=folder) as archive:
        if _download(archive_name, archive) != expected:
            raise GdgymError(f"{archive_name} does not match its published SHA-512")
        _unpack(archive, archive_name, folder)
    program = folder / executable
    if not program.is_file():
        raise GdgymError(f"{archive_name} does not hold {executable}")
    program.chmod(0o755)  # zipfile drops permissions.
    return program


def release_names(system: str, machine: str) -> tuple[str, str]:
    """The archive for a platform, and the executable's path inside it."""
    if (system, machine) not in _BUILDS:
        raise GdgymError(f"gdgym knows no official build for {system} on {machine}")
    name = f"Godot_v{RELEASE}_{_BUILDS[system, machine]}"
    return f"{name}.zip", "Godot.app/Contents/MacOS/Godot" if system == "Darwin" else name


def _published_checksum(name: str) -> str:
    with _open("SHA512-SUMS.txt") as response:
        listing = response.read().decode(errors="replace")
    for line in listing.splitlines():
        checksum, _, listed_name = line.partition("  ")
        if listed_name == name:
            return checksum
    raise GdgymError(f"{RELEASE_URL}/SHA512-SUMS.txt does not list {name}")


def _download(name: str, file: IO[bytes]) -> str:
    """Returns the SHA-512 of what it wrote."""
    digest = hashlib.sha512()
    with _open(name) as response:
        size = response.length
        with progress_bar(f"Downloading Godot {RELEASE}", size) as bar:
            while chunk := response.read(65536):
                file.write(chunk)
                digest.update(chunk)
                bar.update(len(chunk))
    if size is not None and file.tell() < size:
        raise GdgymError(f"the download of {name} was cut off at {file.tell()} of {size} bytes")
    return digest.hexdigest()


def _unpack(archive: IO[bytes], name: str, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as files:
            for member in files.namelist():
                if not (folder / member).resolve().is_relative_to(folder.resolve()):
                    raise GdgymError(f"{name} holds {member!r}, which is outside its folder")
            files.extractall(folder)
    except zipfile.BadZipFile as error:
        raise GdgymError(f"{name} cannot be unpacked ({error})") from error


@contextmanager
def _open(name: str) -> Iterator[http.client.HTTPResponse]:
    url = f"{RELEASE_URL}/{name}"
    try:
        with urllib.request.urlopen(url, timeout=SILENCE_SECONDS) as response:
            yield response
    except (OSError, http.client.HTTPException) as error:
        raise GdgymError(f"downloading {url} failed ({error})") from error
