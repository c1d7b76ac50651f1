"""The folder that a run writes to."""

import errno
import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gdgym.errors import GdgymError, WriteError

RUNS = Path("runs")
CHECKPOINT = "checkpoint.safetensors"
SUMMARY = "summary.json"
PROGRESS = "progress.json"
CURVE = "learning_curve.png"
TENSORBOARD = "tensorboard"
HISTORY = "checkpoints"
BEST = "best"
GODOT_RL = "godot_rl"
LOGS = "engine_logs"
_LOCK = ".lock"


def holds_a_run(folder: Path) -> bool:
    patterns = (CHECKPOINT, SUMMARY, CURVE, "*.onnx", f"{BEST}/*.onnx", f"{HISTORY}/*/{CHECKPOINT}")
    return any(any(folder.glob(pattern)) for pattern in patterns)


def numbered_folders(name: str) -> Iterator[Path]:
    """`runs/NAME`, `runs/NAME_2`, and so on."""
    yield RUNS / name
    yield from (RUNS / f"{name}_{number}" for number in itertools.count(2))


def latest_folder(name: str) -> Path:
    """The default folder that was trained in last."""
    runs = [
        path
        for path in RUNS.glob(f"*/{CHECKPOINT}")
        if name in (path.parent.name, path.parent.name.rstrip("0123456789").removesuffix("_"))
    ]
    if not runs:
        raise GdgymError(f"There is no run of {name} in {RUNS}/ to resume. Name one with --out.")
    return max(runs, key=lambda path: path.stat().st_mtime_ns).parent


@contextmanager
def claim_folder(out: Path | None, name: str, resume: bool) -> Iterator[Path]:
    """Holds a folder for this run alone. If the run writes nothing, a new folder is removed."""
    for folder in [out] if out else numbered_folders(name):
        is_new = not folder.exists()
        if not out and not is_new:
            continue
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder / _LOCK)
            lock.acquire(timeout=0)
        except Timeout:
            if out:
                raise GdgymError(f"Another trainer is using {out}. Choose another --out.") from None
            continue
        except OSError as error:
            raise GdgymError(
                f"Cannot write to {folder}: {error.strerror}. Choose another --out."
            ) from error
        break
    try:
        if holds_a_run(folder) and not resume:
            raise GdgymError(
                f"{folder} holds an earlier run or model. Choose another --out, or add --resume."
            )
        if not out:
            (RUNS / ".gdignore").touch()  # Or Godot would import every run inside a project.
        yield folder
    finally:
        lock.release()
        if is_new and not holds_a_run(folder):
            (folder / _LOCK).unlink(missing_ok=True)
            if not any(folder.iterdir()):
                folder.rmdir()


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    """Replaces a file in one step, so that a crash or a full disk leaves the old one."""
    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            if durable:  # Against a power cut too, which takes a while.
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, path, 50 if durable else 2)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        remedy = " Free some space." if error.errno == errno.ENOSPC else ""
        raise WriteError(f"Cannot write {path}: {error.strerror}.{remedy}") from error


def remove(path: Path, folder: Path) -> None:
    """Also the folders between the two, where that leaves them empty."""
    with suppress(OSError):
        path.unlink()
        for parent in itertools.takewhile(lambda up: up != folder, path.parents):
            parent.rmdir()


def _replace(draft: Path, path: Path, tries: int) -> None:
    """On Windows a file cannot be replaced while Godot or a virus scanner is reading it."""
    for _ in range(tries):
        try:
            draft.replace(path)
            return
        except PermissionError:
            time.sleep(0.1)
    draft.replace(path)
