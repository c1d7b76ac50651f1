"""Installs the addon into a project, or into a zip."""

import hashlib
import json
import re
import shutil
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from gdgym.engine import bundled
from gdgym.engine.package import addon_files, asset_zip
from gdgym.engine.waiting import waiting_file
from gdgym.errors import GdgymError

PLUGIN = f'"res://{bundled.ADDON.as_posix()}/plugin.cfg"'.encode()
MANIFEST = ".installed.json"
_SECTION = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*\[editor_plugins\][^\r\n]*(?P<body>.*?)(?=^[ \t]*\[|\Z)",
    re.MULTILINE | re.DOTALL,
)
_ENABLED = re.compile(
    rb"^[ \t]*enabled\s*=\s*(?:PackedStringArray\s*\(|PoolStringArray\s*\(|\[)"
    rb'(?P<plugins>(?:\s|,|"[^"]*")*)',
    re.MULTILINE,
)
# What Godot works out for itself in an .import file, as opposed to the user's [params].
_IMPORT_RESULTS = re.compile(rb"\A.*?(?=^\[params\]|\Z)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Installation:
    folder: Path
    written: int
    """How many files were new or different."""
    kept: list[Path]
    """Copies of files that the user had edited."""


def install_addon(project: Path) -> Installation:
    """Installs or updates the addon, and enables it. Edited files are set aside, not lost."""
    project = project.parent if project.name == "project.godot" else project
    settings = project / "project.godot"
    if not settings.is_file():
        raise GdgymError(f"{project} has no project.godot. Create the project in Godot first.")
    before = settings.read_bytes()
    if b"\0" in before:
        raise GdgymError(
            f"{settings} is not UTF-8 text, so Godot cannot read it. Save it as UTF-8."
        )
    folder, wanted = project / bundled.ADDON, addon_files()
    if folder.resolve() == (bundled.PROJECT / bundled.ADDON).resolve():
        done = Installation(folder, 0, [])  # The original itself, or a link to it.
    else:
        done = _update(folder, wanted)
    _write(settings, _with_plugin_enabled(before))
    return done


def write_zip(path: Path) -> None:
    """With the manifest, so that a later `install_addon` can tell old files from edited ones."""
    if path.suffix.lower() != ".zip" or path.is_dir():
        raise GdgymError(f"{path} is not a name for a zip file. Give one such as gdgym.zip.")
    files = addon_files()
    _write(path, asset_zip(files | {MANIFEST: _manifest(files)}))


def note_python() -> None:
    """Tells the editor's panel which Python has gdgym. It has other ways, should this fail."""
    with suppress(OSError):
        _write(waiting_file().with_name("python.txt"), sys.executable.encode(errors="replace"))


def _update(folder: Path, wanted: dict[str, bytes]) -> Installation:
    """Each file is old or new at any moment, and the manifest comes last, so a rerun ends it."""
    previous = _read_manifest(folder / MANIFEST)
    written, kept = 0, []
    for name in sorted(wanted.keys() | previous.keys()):
        path, new = folder / name, wanted.get(name)
        if path.is_file():
            old = path.read_bytes()
            if new is not None and _essence(name, old) == _essence(name, new):
                continue
            if _digest(name, old) != previous.get(name) and not _is_leftover(name, wanted):
                copy = path.with_name(f"{path.name}.{_digest(name, old)[:8]}.edited")
                _write(copy, old)
                kept.append(copy)
        if new is None:
            path.unlink(missing_ok=True)
        else:
            _write(path, new)
            written += 1
    if previous != json.loads(manifest := _manifest(wanted)):
        _write(folder / MANIFEST, manifest)
    return Installation(folder, written, kept)


def _is_leftover(name: str, wanted: dict[str, bytes]) -> bool:
    """Godot's own record of a file that the addon no longer has."""
    return name.endswith((".uid", ".import")) and name not in wanted


def _manifest(files: dict[str, bytes]) -> bytes:
    digests = {name: _digest(name, data) for name, data in files.items()}
    return json.dumps(digests, indent=1, sort_keys=True).encode()


def _read_manifest(path: Path) -> dict[str, str]:
    """A damaged one counts as none: every file that differs is then taken to be edited."""
    try:
        entries = json.loads(path.read_bytes()).items()
    except (FileNotFoundError, ValueError, AttributeError):
        return {}
    return {name: digest for name, digest in entries if _stays_inside(name)}


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # Knows both kinds of slash, and drives.
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def _essence(name: str, content: bytes) -> bytes:
    """Without what Git, a text editor or Godot may change, since that is no edit."""
    if name.endswith(".uid"):
        return b""  # Whichever id Godot gave a script is the one that the user's scenes hold.
    content = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return _IMPORT_RESULTS.sub(b"", content).strip() if name.endswith(".import") else content


def _digest(name: str, content: bytes) -> str:
    return hashlib.sha256(_essence(name, content)).hexdigest()


def _write(path: Path, content: bytes) -> None:
    """All or nothing. Keeps a link and the permissions, and leaves an equal file untouched."""
    path = path.resolve() if path.is_symlink() else path
    existed = path.exists()
    if existed and path.read_bytes() == content:
        return
    if existed and not path.stat().st_mode & stat.S_IWUSR:
        raise GdgymError(f"{path} is read-only. Make it writable, and run this again.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content)
        if existed:
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _with_plugin_enabled(settings: bytes) -> bytes:
    """Changes nothing else, down to the line ends."""
    newline = b"\r\n" if b"\r\n" in settings else b"\n"
    entry = b"enabled=PackedStringArray(" + PLUGIN + b")"
    section = _SECTION.search(settings)
    if section is None:
        return settings + newline.join([b"", b"[editor_plugins]", b"", entry, b""])
    enabled = _ENABLED.search(settings, *section.span("body"))
    if enabled is None:
        place, addition = section.start("body"), newline * 2 + entry
    elif PLUGIN in enabled["plugins"]:
        return settings
    else:
        place = enabled.start("plugins")
        addition = PLUGIN + (b", " if enabled["plugins"].strip() else b"")
    return settings[:place] + addition + settings[place:]
