"""The saves that a run keeps: the latest at the top of its folder, the last few, and the best."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from gdgym.engine.progress import announce
from gdgym.errors import DamagedError, GdgymError
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.folder import BEST, CHECKPOINT, HISTORY, remove, write_whole

KEPT = 3
DIGITS = 12


def store(folder: Path, checkpoint: Checkpoint, export: Callable[[str], bytes]) -> None:
    """Nothing is replaced until this save stands whole in the history.

    `export` gives a behaviour's model. Should it fail, the history still has the checkpoint.
    """
    state, own = checkpoint.state, _save_at(folder, checkpoint.state.steps)
    content = checkpoint.to_bytes()
    write_whole(own / CHECKPOINT, content)
    models = {spec.name: export(spec.name) for spec in state.behaviors}
    best = [name for name, found in state.best.items() if found.steps == state.steps]
    for place, names in ((own, models), (folder / BEST, best), (folder, models)):
        for name in names:
            write_whole(place / f"{name}.onnx", models[name])
    write_whole(folder / CHECKPOINT, content)
    wanted = {best.steps for best in state.best.values()}
    earlier = [path for path in _saves(folder) if int(path.name) < state.steps]
    for path in earlier[KEPT - 1 :]:
        if int(path.name) not in wanted:
            shutil.rmtree(path, ignore_errors=True)


def discard_first(folder: Path, behaviors: Iterable[str]) -> None:
    for name in [CHECKPOINT, *(f"{behavior}.onnx" for behavior in behaviors)]:
        remove(folder / name, folder)
        remove(_save_at(folder, 0) / name, folder)


def load_latest(path: Path) -> Checkpoint:
    """Takes a checkpoint's file, or a run's folder, where it falls back past damaged ones."""
    if path.is_file():
        return Checkpoint.load(path)
    # After a kill in the middle of a save, the history is ahead of the top of the folder.
    files = [path / CHECKPOINT, *(save / CHECKPOINT for save in _saves(path))]
    found: tuple[Path, Checkpoint] | None = None
    damaged = False
    for file in filter(Path.is_file, files):
        if found and int(file.parent.name) <= found[1].state.steps:
            break
        try:
            found = file, Checkpoint.load(file)
        except DamagedError:
            damaged = True
            announce(f"Warning: {file} is damaged.")
    if found and damaged:
        announce(f"Falling back to {found[0]}, from step {found[1].state.steps:,}.")
    if found:
        return found[1]
    if damaged:
        raise DamagedError(
            f"Every checkpoint in {path} is damaged. Restore one, or start a new run."
        )
    raise GdgymError(f"{path} has no checkpoint. Name a run's folder, or start a new run.")


def _save_at(folder: Path, steps: int) -> Path:
    return folder / HISTORY / f"{steps:0{DIGITS}d}"


def _saves(folder: Path) -> list[Path]:
    """Newest first."""
    return sorted((folder / HISTORY).glob("[0-9]" * DIGITS), reverse=True)
