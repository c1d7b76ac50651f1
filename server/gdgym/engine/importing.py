"""Has Godot import a project, which it must before classes and assets can be loaded."""

import filecmp
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from gdgym.engine.cache import cache_folder
from gdgym.engine.game_files import game_files
from gdgym.engine.process import GameProcess
from gdgym.engine.progress import announce
from gdgym.errors import GdgymError

IMPORT_SECONDS = 1800
_NO_BLENDER = "Cannot configure blender path"
_CLASS_LINES = re.compile(rb"\b(?:class_name|extends)\s+\S+")
_UID = re.compile(rb"uid://\w+")


def import_if_needed(godot: Path, project: Path) -> Path:
    """Quick when nothing that an import depends on has changed. Returns the project to run.

    That is a copy if Godot wants Blender and has none, since it then imports nothing at all.
    """
    if _import(godot, project) or _has_imported_blend_files(project):
        return project
    announce("Warning: Godot has no Blender to use, so the game runs without its .blend files.")
    copy = _copy_without_blend_files(project)
    _import(godot, copy)
    return copy


def _import(godot: Path, project: Path) -> bool:
    """False if Godot refused for want of Blender. That is not noted, as it may get one."""
    data = project / ".godot"
    data.mkdir(exist_ok=True)
    stamp = data / "gdgym_import"
    classes = data / "global_script_class_cache.cfg"
    with FileLock(data / "gdgym_import.lock"):
        if stamp.exists() and classes.exists() and stamp.read_bytes() == _digest(godot, project):
            return True
        announce("Importing the project...")
        command, printed = (
            [str(godot), "--headless", "--path", str(project), "--import"],
            set[str](),
        )
        with GameProcess(command, echo=printed.add) as run:
            if run.wait(IMPORT_SECONDS) != 0 or not classes.exists():
                raise GdgymError(
                    f"Godot could not import {project}. Open it in the editor to see why."
                    + run.last_output()
                )
        if any(_NO_BLENDER in line for line in printed):
            return False
        stamp.write_bytes(_digest(godot, project))
        return True


def _has_imported_blend_files(project: Path) -> bool:
    """As it does if it comes from a machine with Blender."""
    imported = {path.name.rpartition("-")[0] for path in project.glob(".godot/imported/*.scn")}
    blends = (path for path in visible_files(project) if path.suffix.lower() == ".blend")
    return all(path.name in imported for path in blends)


def _copy_without_blend_files(project: Path) -> Path:
    """Kept in the cache and brought up to date, so that it is imported only once."""
    copy = cache_folder() / "projects" / hashlib.sha256(os.fsencode(project)).hexdigest()[:16]
    copy.mkdir(parents=True, exist_ok=True)
    with FileLock(copy / ".lock"):
        wanted = {
            copy / path.relative_to(project): path
            for path in game_files(project)
            if not path.name.lower().endswith((".blend", ".blend.import"))
        }
        for path in game_files(copy):
            if path not in wanted and path.suffix not in {".import", ".uid"}:
                path.unlink()
        for path, source in wanted.items():
            if not path.exists() or not filecmp.cmp(source, path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(source.read_bytes())
    return copy


def _digest(godot: Path, project: Path) -> bytes:
    digest = hashlib.sha256(os.fsencode(godot) + str(godot.stat().st_mtime_ns).encode())
    for path in visible_files(project):
        if facts := _what_matters(path):
            digest.update(os.fsencode(path) + facts)
    return digest.hexdigest().encode()


def _what_matters(path: Path) -> bytes:
    """Scripts and scenes load as they are. Godot only has to have noted their class or UID."""
    if path.suffix == ".gd":
        source = path.read_bytes()
        return b"".join(_CLASS_LINES.findall(source)) if b"class_name" in source else b""
    if path.suffix in {".tscn", ".tres"}:
        with path.open("rb") as file:
            return b"".join(_UID.findall(file.readline()))
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}".encode()


def visible_files(project: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(project):
        ignored = ".gdignore" in names
        subfolders[:] = [] if ignored else sorted(n for n in subfolders if not n.startswith("."))
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from () if ignored else filter(Path.is_file, paths)
