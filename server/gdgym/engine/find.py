"""Decides which Godot to run, and installs one if there is none."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from gdgym.engine import install, locations
from gdgym.engine.progress import announce
from gdgym.engine.version import MINIMUM_TEXT, UnusableGodotError, check_version
from gdgym.errors import GdgymError


def find_godot(explicit: Path | None = None) -> Path:
    """Returns the absolute path of a Godot executable that is new enough.

    Takes `explicit` or `GODOT` if given. Otherwise searches PATH, the usual folders and the
    cache, and then installs into the cache.

    Raises:
        GdgymError: The user's choice is unusable, or there is no Godot and installing failed.
    """
    if explicit is not None:
        return _chosen(str(explicit), "--godot")
    # cmd.exe keeps the quotes of `set GODOT="C:\..."`.
    if variable := os.environ.get("GODOT", "").strip('" '):
        return _chosen(variable, "the GODOT environment variable")

    dotnet_build = None
    skipped = []
    for candidate in _candidates():
        if locations.is_named_too_old(candidate):
            skipped.append(f"{candidate} is too old")
            continue
        try:
            program = locations.real_executable(candidate)
            if "mono" not in check_version(program).split("."):
                return program
            dotnet_build = dotnet_build or program
        except (UnusableGodotError, OSError) as error:
            skipped.append(str(error))
    if dotnet_build:
        return dotnet_build

    announce(f"Found no Godot {MINIMUM_TEXT} or later, so installing one.")
    for reason in dict.fromkeys(skipped):
        announce(f"  Skipped: {reason}.")
    return install.install_godot()


def _candidates() -> Iterator[Path]:
    """Lazy, so that a Godot on PATH costs no search of the disk."""
    for folder in locations.path_folders():
        yield from locations.editors_in(folder)
    for folder in locations.usual_folders():
        yield from locations.editors_in(folder, depth=2)
    yield from install.installed()


def _chosen(choice: str, source: str) -> Path:
    try:
        program = locations.real_executable(_locate(choice))
        check_version(program)
    except (UnusableGodotError, OSError) as error:
        raise GdgymError(
            f"{error}. Point {source} at Godot {MINIMUM_TEXT} or later, "
            "or drop it to let gdgym find or install one."
        ) from error
    return program


def _locate(choice: str) -> Path:
    path = Path(os.path.expanduser(choice))  # noqa: PTH111 (pathlib raises for an unknown user)
    if path.is_file():
        return path
    # Before folders, since many repositories keep their project in one called `godot`.
    if command := shutil.which(str(path)):
        return Path(command)
    if not path.is_dir():
        raise UnusableGodotError(f"{path} is neither a file nor a command on PATH")
    if path.suffix == ".app":
        return path
    if editors := locations.editors_in(path):
        return editors[0]
    raise UnusableGodotError(f"{path} is a folder with no Godot in it")
