"""Recognises a game that uses godot-rl's addon, and starts it as that addon expects."""

import mmap
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gdgym.engine import bundled
from gdgym.engine.importing import visible_files
from gdgym.engine.launch import Launch
from gdgym.errors import GdgymError

ADDON = "addons/godot_rl_agents"
_MAIN_SCENE = re.compile(rb'run/main_scene\s*=\s*"(.*?)"')
_USED = re.compile(rb'^\[ext_resource .*?path="res://(.*?)"', re.MULTILINE)
_OWN_FLAGS = {"port": "--port", "env_seed": "--seed"}

NOT_CONNECTED = (
    "It uses godot-rl's addon: does this scene have a Sync node, in Training mode and with no "
    "ONNX model set?"
)


def is_godot_rl_project(project: Path, scene: str | None) -> bool:
    """In a project that has both addons, the scene's Sync node decides."""
    if not (project / ADDON).is_dir():
        return False
    if not (project / bundled.ADDON).is_dir():
        return True
    waiting, seen = [scene or _main_scene(project)], set()
    while waiting:
        if (path := waiting.pop()) == f"{ADDON}/sync.gd":
            return True
        if path not in seen and path.endswith(".tscn"):
            seen.add(path)
            with suppress(OSError):  # Godot will say so.
                found = _USED.findall((project / path).read_bytes())
                waiting += [used.decode(errors="replace") for used in found]
    return False


def _main_scene(project: Path) -> str:
    found = _MAIN_SCENE.search((project / "project.godot").read_bytes())
    named = found[1] if found else b""
    for path in visible_files(project) if named.startswith(b"uid://") else ():
        if path.suffix == ".tscn" and b'"%s"' % named in path.read_bytes().partition(b"\n")[0]:
            return path.relative_to(project).as_posix()
    return named.decode(errors="replace").removeprefix("res://")


def is_godot_rl_export(program: Path) -> bool:
    """By the list of files in its pack. One that has both addons counts as ours."""
    name = program.stem.removesuffix(".console")
    packs = [program.with_name(f"{name}.pck"), *program.parent.parent.glob("Resources/*.pck")]
    packs = [pack for pack in packs if pack.is_file()] or [
        path for path in program.parent.iterdir() if path == program or path.stem == name
    ]
    return _holds(packs, f"{ADDON}/sync.gd") and not _holds(packs, f"{bundled.ADDON.as_posix()}/")


def _holds(files: Iterable[Path], text: str) -> bool:
    for path in files:
        with (
            suppress(OSError, ValueError),  # Unreadable, or empty.
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            if content.rfind(text.encode()) >= 0:
                return True
    return False


def flags(settings: Launch) -> list[str]:
    """The clock comes from --fixed-fps, so the speed-up that the scene has saved is undone."""
    if "arenas" in settings:
        raise GdgymError(
            "A game that uses godot-rl's addon has as many agents as its scene has. Leave --arenas "
            "out: for more, raise --engines or add copies to the scene."
        )
    values = {"port": str(settings["port"]), "speedup": "1"}
    if "seed" in settings:
        values["env_seed"] = str(settings["seed"])
    for name, value in settings.get("params", {}).items():
        if name in _OWN_FLAGS:
            raise GdgymError(f'gdgym sets "{name}" itself. Use {_OWN_FLAGS[name]}.')
        if not isinstance(value, str):
            raise GdgymError(
                f'A game that uses godot-rl\'s addon gets "{name}" once, as a flag, so it cannot '
                "be a list or a range. Give one value."
            )
        values[name] = value
    return [f"--{name}={value}" for name, value in values.items()]
