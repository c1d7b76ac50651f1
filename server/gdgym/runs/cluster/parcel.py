"""Packs a game's files, and unpacks them on another machine."""

import hashlib
import os
import shutil
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from gdgym.engine.cache import cache_folder
from gdgym.engine.game import Game
from gdgym.engine.game_files import game_files
from gdgym.errors import GdgymError
from gdgym.runs.folder import CHECKPOINT, RUNS

MAX_BYTES = 10**9
KEPT_SECONDS = 7 * 24 * 3600
LIBRARIES = {".so", ".dll", ".dylib"}

Files = dict[str, tuple[bytes, bool]]
"""By relative path: the content, and whether it is executable."""


@dataclass(frozen=True)
class Parcel:
    digest: str
    entry: str
    """What to give `prepare_game`, relative to the files."""

    def unpack(self, fetch: Callable[[], Files]) -> Path:
        """Returns the path of the entry. Fetches the files unless this machine has them."""
        folder = _shelf() / self.digest
        with FileLock(_shelf() / ".lock"):
            if not self._mark.exists():
                for name, (content, executable) in fetch().items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content)
                    if executable:
                        (folder / name).chmod(0o755)
            self.keep()
            for mark in _shelf().glob("*.used"):
                if mark.stat().st_mtime < time.time() - KEPT_SECONDS:
                    mark.unlink()
                    shutil.rmtree(mark.with_suffix(""), ignore_errors=True)
        return folder / self.entry

    def keep(self) -> None:
        """Notes that the unpacked files are in use."""
        self._mark.touch()

    @property
    def _mark(self) -> Path:
        return _shelf() / f"{self.digest}.used"


def pack(game: Game) -> tuple[Parcel, Files]:
    program = Path(game.command[0])
    if game.project:
        root, entry = game.project, (game.scene or "").removeprefix("res://")
        paths = [*_files_in(root)]
    else:
        root = program.parents[2] if program.match("*.app/Contents/MacOS/*") else program.parent
        entry = program.relative_to(root).as_posix()
        paths = [*(_export_files(program) if root == program.parent else _files_in(root))]
    _require_small(root, paths)
    files: Files = {}
    digest = hashlib.sha256()
    for path in paths:
        name, content = path.relative_to(root).as_posix(), path.read_bytes()
        # Windows has no such bit to send.
        executable = path == program or bool(path.stat().st_mode & stat.S_IXUSR)
        files[name] = content, executable
        digest.update(os.fsencode(name) + bytes([executable]) + hashlib.sha256(content).digest())
    return Parcel(digest.hexdigest()[:16], entry), files


def _shelf() -> Path:
    shelf = cache_folder() / "shipped"
    shelf.mkdir(exist_ok=True)
    return shelf


def _files_in(folder: Path) -> Iterator[Path]:
    return game_files(folder, _without_runs)


def _without_runs(folder: Path) -> Iterable[Path]:
    if folder.name == RUNS.name and (folder / ".gdignore").exists():
        return []
    is_run = (folder / CHECKPOINT).exists()  # A scene may use its models.
    return folder.glob("*.onnx*") if is_run else folder.iterdir()


def _export_files(program: Path) -> Iterator[Path]:
    """Only what Godot writes beside an executable: the folder may hold anything."""
    name = program.stem.removesuffix(".console")
    for path in sorted(program.parent.iterdir()):
        if path.is_dir() and path.name.startswith("data_"):
            yield from _files_in(path)
        elif path.is_file() and (
            path == program or path.stem == name or LIBRARIES.intersection(path.suffixes)
        ):
            yield path


def _require_small(root: Path, paths: list[Path]) -> None:
    sizes: Counter[str] = Counter()
    for path in paths:
        sizes[path.relative_to(root).parts[0]] += path.stat().st_size
    if sizes.total() > MAX_BYTES:
        name, size = sizes.most_common(1)[0]
        raise GdgymError(
            f"The game is {sizes.total() / 1e6:,.0f} MB, and at most {MAX_BYTES / 1e6:,.0f} MB are "
            f"sent to the nodes. {root / name} takes {size / 1e6:,.0f} MB. Move out what training "
            "does not need, or train a smaller export."
        )
