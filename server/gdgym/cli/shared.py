"""What the commands have in common."""

from pathlib import Path
from typing import Any

from gdgym.errors import GdgymError

Result = tuple[dict[str, Any], str]
"""What to print with --json, and without."""


def check_model(path: Path) -> Path:
    """Done before the wait for Godot."""
    if not path.is_file() or path.suffix == ".safetensors":
        raise GdgymError(f"{path} is not a model file. Name the .onnx file in a run's folder.")
    return path
