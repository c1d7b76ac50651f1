"""The image's entry point: gdgym, with a home, and with its own copy of a mounted project."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from gdgym.cli.arguments import build_parser
from gdgym.engine.bundled import ADDON
from gdgym.errors import GdgymError

RUNS = Path("runs")
AS_OWNER = 'Run as its owner: --user "$(id -u):$(id -g)", or GDGYM_USER with Compose.'


def require_writable(out: Path) -> None:
    """gdgym's own advice, to choose another folder, would lose the run with the container."""
    out = out.absolute()
    existing = next(path for path in [out, *out.parents] if os.path.lexists(path))
    if existing == Path("/"):
        raise GdgymError(f"Nothing is mounted for {out}. Add: -v ./runs:/runs, and write there.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise GdgymError(
            f"User {os.getuid()} cannot write to {existing}, which user "
            f"{existing.stat().st_uid} owns. Do not mount it read-only. {AS_OWNER}"
        )


def own_copy(game: str, copies: Path) -> str:
    """Godot writes into a project, which may be read-only, or open in the host's editor.

    Returns what to train in place of `game`. An example or an export stays as it is.
    """
    path = Path(game).resolve()
    if path.is_dir():
        candidates = [path]
    elif path.is_file() and path.suffix.lower() in {".tscn", ".scn", ".godot"}:
        candidates = [*path.parents]
    else:
        return game
    project = next((up for up in candidates if (up / "project.godot").exists()), None)
    if project is None or not (project / ADDON).exists():
        return game  # For gdgym to refuse, under the name that the user knows.
    copy = copies / project.name
    shutil.rmtree(copy, ignore_errors=True)  # A restarted container has an old one.
    try:
        shutil.copytree(project, copy, ignore=_not_needed, copy_function=shutil.copyfile)
    except shutil.Error as error:
        raise GdgymError(f"Cannot copy the project: {error.args[0][0][2]}. {AS_OWNER}") from error
    finally:
        for folder, _, _ in os.walk(copy):
            Path(folder).chmod(0o700)  # copytree keeps a folder read-only.
    return str(copy / path.relative_to(project))


def _not_needed(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not _is_needed(Path(folder, name))]


def _is_needed(path: Path) -> bool:
    holds_runs = path.name == RUNS.name and (path / ".gdignore").exists()
    dangles = path.is_symlink() and not path.exists()
    return not (path.name in {".git", ".godot", ".venv"} or holds_runs or dangles)


def main(arguments: list[str]) -> None:
    args = build_parser().parse_args(arguments)
    try:
        Path.home().mkdir(exist_ok=True)
        if args.command == "train":
            require_writable(args.out or RUNS)
        if game := getattr(args, "game", None):
            copies = Path(tempfile.gettempdir(), "projects")
            arguments[arguments.index(game, 1)] = own_copy(game, copies)
    except (GdgymError, OSError) as error:
        sys.exit(f"Error: {error}")
    os.execvp("gdgym", ["gdgym", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
