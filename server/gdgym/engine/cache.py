"""The folder for what is large, and can be made again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Holds installed engines and staged examples. `GDGYM_CACHE` moves it."""
    chosen = os.environ.get("GDGYM_CACHE")
    folder = Path(chosen) if chosen else platformdirs.user_cache_path("gdgym", appauthor=False)
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()
