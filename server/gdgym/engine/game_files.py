"""Lists what a copy of a game needs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path


def game_files(
    folder: Path,
    entries: Callable[[Path], Iterable[Path]] = Path.iterdir,
    above: tuple[Path, ...] = (),
) -> Iterator[Path]:
    """Follows links. No ignore file counts, since a game may read what git and Godot skip.

    `entries` lists a folder, and so can leave things out.
    """
    if folder.resolve() in above or (folder / "pyvenv.cfg").exists():
        return
    for path in sorted(entries(folder)):
        if path.name.startswith(".") and path.name != ".gdignore":
            continue
        if path.is_dir():
            yield from game_files(path, entries, (*above, folder.resolve()))
        elif path.is_file():
            yield path
