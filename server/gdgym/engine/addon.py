"""Installs the addon into a project."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from gdgym.engine import bundled
from gdgym.errors import GdgymError

PLUGIN = f'"res://{bundled.ADDON.as_posix()}/plugin.cfg"'.encode()
MANIFEST = ".installed.json"
_SECTION = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\[editor_plugins\]", re.MULTILINE)
_ENABLED = re.compile(rb"^enabled\s*=\s*PackedStringArray\(\s*(\))?", re.MULTILINE)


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
    source, folder = bundled.PROJECT / bundled.ADDON, project / bundled.ADDON
    wanted = {p.relative_to(source).as_posix(): p.read_bytes() for p in bundled.files_under(source)}
    manifest = folder / MANIFEST
    previous: dict[str, str] = json.loads(manifest.read_bytes()) if manifest.exists() else {}

    kept = []
    for path in list(bundled.files_under(folder)) if folder.exists() else []:
        name = path.relative_to(folder).as_posix()
        found = _digest(path.read_bytes())
        ours = name in wanted or name in previous
        if not ours or (name in wanted and found == _digest(wanted[name])):
            continue
        if found != previous.get(name):
            kept.append(path.replace(path.with_name(f"{path.name}.{found[:8]}.edited")))
        path.unlink(missing_ok=True)
    missing = [name for name in wanted if not (folder / name).exists()]
    for name in missing:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(wanted[name])
    manifest.write_text(
        json.dumps({name: _digest(data) for name, data in wanted.items()}, indent=1)
    )

    before = settings.read_bytes()
    if PLUGIN not in before:
        settings.write_bytes(_with_plugin_enabled(before))
    return Installation(folder, len(missing), kept)


def _digest(content: bytes) -> str:
    """Git may change line ends, and that is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _with_plugin_enabled(settings: bytes) -> bytes:
    """Changes nothing else, down to the line ends."""
    newline = b"\r\n" if b"\r\n" in settings else b"\n"
    entry = b"enabled=PackedStringArray(" + PLUGIN + b")"
    section = _SECTION.search(settings)
    if section is None:
        return settings + newline.join([b"", b"[editor_plugins]", b"", entry, b""])
    enabled = _ENABLED.search(settings, section.end())
    if enabled is None:
        heading = b"[editor_plugins]"
        return settings.replace(heading, heading + newline * 2 + entry, 1)
    if enabled[1]:
        return settings[: enabled.start()] + entry + settings[enabled.end() :]
    return settings[: enabled.end()] + PLUGIN + b", " + settings[enabled.end() :]
