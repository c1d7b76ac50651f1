"""The file through which a game started by the editor's Play button finds a waiting server."""

import json
import os
import sys
import tempfile
from pathlib import Path

from gdgym.engine.launch import Launch


def waiting_file() -> Path:
    """Below Godot's `OS.get_cache_dir()`, which the addon can work out too."""
    if sys.platform == "win32":
        base = Path(os.environ["LOCALAPPDATA"])
    elif sys.platform == "darwin":
        base = Path.home() / "Library/Caches"
    else:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return base / "gdgym" / "waiting.json"


def advertise(settings: Launch) -> None:
    """Writes the file, readable by this user alone. Games ignore it once it is 5 s old."""
    path = waiting_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        json.dump(settings, draft)
    Path(draft.name).replace(path)


def withdraw() -> None:
    waiting_file().unlink(missing_ok=True)
