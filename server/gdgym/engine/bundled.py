"""The addon and examples that come with gdgym. They are only ever read."""

from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries them inside the package. A checkout has them at its root.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]

PROJECT = _ROOT / "godot_project"
MODELS = _ROOT / "models"
ADDON = Path("addons/gdgym")
"""Where the addon is within any project."""


def example_names() -> list[str]:
    return sorted(path.name for path in (PROJECT / "examples").iterdir() if path.is_dir())


def files_under(folder: Path) -> Iterator[Path]:
    """Every file in a fixed order, except hidden ones, which Godot skips too."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from files_under(path)
        else:
            yield path
