"""Where people keep Godot, and what its files are called."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from gdgym.engine.version import MINIMUM

SYSTEM: str = sys.platform

# Every match gets run, so this must not match installers, archives or games named after Godot.
_EDITOR_NAME = re.compile(
    r"""godot(
        ([-_\ ]?v?\d+(\.\d+)*)?([-_\ ]mono)?                # godot4, Godot 4.6, Godot_mono
      | _v[\d.]+-[a-z]+\d*(_mono)?_(win\d\d|(windows|linux)[._](x86_|arm)\d\d)  # a release
      | \.\w+\.(opt\.tools|editor)\.(x86_|arm)?\d\d(\.mono)?  # Steam, or built from source
    )(\ \(\d+\))?""",
    re.IGNORECASE | re.VERBOSE,
)


def path_folders() -> list[Path]:
    return [Path(folder) for folder in os.get_exec_path() if folder]


def usual_folders() -> Iterator[Path]:
    """The folders that installers use, then the ones where downloads get unpacked."""
    home = Path.home()
    if SYSTEM == "win32":
        local = _variable("LOCALAPPDATA", home / "AppData/Local")
        programs = _variable("PROGRAMFILES", Path("C:/Program Files"))
        programs_x86 = _variable("PROGRAMFILES(X86)", Path("C:/Program Files (x86)"))
        scoop = _variable("SCOOP", home / "scoop")
        yield from (programs, programs_x86, local / "Programs", local / "Microsoft/WinGet/Packages")
        yield from (scoop / "apps/godot/current", scoop / "apps/godot-mono/current")
        yield Path(home.anchor)
        yield from _steam_folders(programs_x86 / "Steam")
    elif SYSTEM == "darwin":
        yield from (Path("/Applications"), home / "Applications")
        yield from _steam_folders(home / "Library/Application Support/Steam")
    else:
        yield from (home / ".local/bin", home / "bin", home / "Applications", Path("/opt"))
        yield from _steam_folders(home / ".local/share/Steam")
        yield from _steam_folders(home / ".steam/steam")
    yield from (home, platformdirs.user_downloads_path(), platformdirs.user_desktop_path())


def editors_in(folder: Path, depth: int = 0) -> list[Path]:
    """Files named like Godot, newest first, also from `depth` levels of `godot*` subfolders."""
    found = []
    try:
        for entry in folder.iterdir():
            if not entry.name.lower().startswith("godot"):
                continue
            if _is_named_like_editor(entry):
                found.append(entry)
            elif depth > 0:
                found += editors_in(entry, depth - 1)
    except OSError:
        pass  # Most of the places we look in do not exist, and some are closed to us.
    return sorted(found, key=lambda path: (_version_in_name(path), path), reverse=True)


def is_named_too_old(editor: Path) -> bool:
    """Saves starting each of the old releases that collect in a Downloads folder."""
    return _version_in_name(editor) < MINIMUM


def real_executable(path: Path) -> Path:
    """The engine behind a link, an app bundle, a Scoop shim or a console wrapper."""
    # Snap and version managers link every command to one launcher, which needs the link's name.
    target = Path(os.path.realpath(path))
    path = target if target.name.lower().startswith("godot") else path.absolute()
    if path.suffix == ".app":
        return path / "Contents/MacOS/Godot"
    shim = path.parent / f"{path.stem}.shim"
    if shim.is_file():
        text = shim.read_text(encoding="utf-8-sig", errors="replace")
        if line := re.search(r'^path = "?(.+?)"?$', text, re.MULTILINE):
            path = Path(line[1])
    # The main program writes to a pipe just as well, and is then the process we watch and kill.
    main = path.parent / re.sub(r"(?i)[._ ]console\.exe$", ".exe", path.name)
    return main if main.is_file() else path


def _is_named_like_editor(path: Path) -> bool:
    if SYSTEM == "darwin" and path.suffix == ".app":
        return bool(_EDITOR_NAME.fullmatch(path.stem))
    if SYSTEM == "win32":
        # Explorer unpacks `NAME.exe.zip` into a folder called `NAME.exe`.
        is_program = path.suffix.lower() == ".exe" and path.is_file()
        return is_program and bool(_EDITOR_NAME.fullmatch(path.stem))
    return bool(_EDITOR_NAME.fullmatch(path.name)) and path.is_file()


def _version_in_name(path: Path) -> tuple[int, ...]:
    """A name with no version ranks as the oldest one we accept."""
    version = re.search(r"_v(\d+(?:\.\d+)+)-", path.name)
    return tuple(map(int, version[1].split("."))) if version else MINIMUM


def _steam_folders(steam: Path) -> list[Path]:
    """Steam lists its libraries on other drives in one file."""
    try:
        listing = (steam / "steamapps/libraryfolders.vdf").read_text("utf-8", errors="replace")
    except OSError:
        listing = ""
    others = [Path(path.replace("\\\\", "\\")) for path in re.findall(r'"path"\s+"(.+)"', listing)]
    return [library / "steamapps/common/Godot Engine" for library in (steam, *others)]


def _variable(name: str, default: Path) -> Path:
    return Path(os.environ.get(name) or default)
