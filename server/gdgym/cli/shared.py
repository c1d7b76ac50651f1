"""What the commands have in common."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from gdgym.errors import GdgymError

Result = tuple[dict[str, Any], str]
"""What to print with --json, and without."""


def given_settings(args: Namespace, *names: str) -> dict[str, Any]:
    given = {name: getattr(args, name) for name in ("seed", "arenas", "timeout", *names)}
    return {"params": dict(args.param)} | {k: v for k, v in given.items() if v is not None}


def check_model(path: Path) -> Path:
    """Done before the wait for Godot."""
    if not path.is_file() or path.suffix == ".safetensors":
        raise GdgymError(f"{path} is not a model file. Name the .onnx file in a run's folder.")
    return path
