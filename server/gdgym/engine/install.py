"""Keeps a Godot in the cache: one installer at a time, and never half an install."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import filelock

from gdgym.engine import install_debian, install_official
from gdgym.engine.cache import cache_folder
from gdgym.engine.progress import announce
from gdgym.engine.version import MINIMUM_TEXT, UnusableGodotError, check_version
from gdgym.errors import GdgymError

LOCK_SECONDS = 1800.0

# Names the executable, and appears last. Renaming a finished folder into place would not do:
# Debian's binaries hold their own absolute path, so they can only be tried where they will stay.
_RECEIPT = "installed.txt"
_REMEDY = (
    f"Try again, or get Godot {MINIMUM_TEXT} or later from https://godotengine.org/download "
    "and give its path with --godot or the GODOT environment variable."
)


def installed() -> Iterator[Path]:
    """The executables of the finished installs."""
    with suppress(OSError):  # install_godot() reports a bad cache, if it comes to that.
        for receipt in sorted((cache_folder() / "engines").glob(f"*/{_RECEIPT}")):
            yield receipt.parent / receipt.read_text(encoding="utf-8")


def install_godot() -> Path:
    """Returns the cache's Godot, installing it unless another process just did."""
    try:
        engines = cache_folder() / "engines"
        engines.mkdir(exist_ok=True)
        with _acquire(filelock.FileLock(engines / "install.lock")):
            for program in installed():
                with suppress(UnusableGodotError):
                    check_version(program)
                    return program
            return _install_first_that_works(engines)
    except OSError as error:
        raise GdgymError(
            f"Could not write Godot to the cache: {error}. "
            "Set GDGYM_CACHE to a writable folder with 1 GB free."
        ) from error


def _acquire(lock: filelock.BaseFileLock) -> AbstractContextManager[object]:
    with suppress(filelock.Timeout):
        return lock.acquire(timeout=0)
    announce("Waiting for another gdgym process, which is installing Godot.")
    try:
        return lock.acquire(timeout=LOCK_SECONDS)
    except filelock.Timeout:
        raise GdgymError(
            f"Another process has held {lock.lock_file} for {LOCK_SECONDS:g} s. "
            "Let it finish installing Godot, or stop it and try again."
        ) from None


def _install_first_that_works(engines: Path) -> Path:
    if install_debian.is_debian():
        try:
            return _install(install_debian.install, engines / "debian")
        except GdgymError as error:
            announce(f"Cannot use Debian's package: {error}. Trying the official release.")
    try:
        return _install(install_official.install, engines / "official")
    except GdgymError as error:
        raise GdgymError(f"Could not install Godot: {error}. {_REMEDY}") from error


def _install(installer: Callable[[Path], Path], folder: Path) -> Path:
    receipt = folder / _RECEIPT
    receipt.unlink(missing_ok=True)
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    try:
        program = installer(folder)
        version = check_version(program)
        draft = receipt.with_suffix(".part")
        draft.write_text(program.relative_to(folder).as_posix(), encoding="utf-8")
        draft.replace(receipt)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    announce(f"Installed Godot {version} in {folder}")
    return program
