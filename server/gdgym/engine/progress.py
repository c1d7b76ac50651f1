"""Tells the user what is going on. Only on stderr, because stdout carries commands' results."""

import sys
from contextlib import suppress
from typing import NoReturn

from tqdm import tqdm


def announce(message: str) -> None:
    with suppress(OSError):  # A closed terminal or editor is no reason not to save.
        tqdm.write(message, file=sys.stderr)


def progress_bar(title: str, total_bytes: int | None) -> "tqdm[NoReturn]":
    """A bar on a terminal; one plain line in a log."""
    bar = tqdm(
        desc=title, total=total_bytes, unit="B", unit_scale=True, file=sys.stderr, disable=None
    )
    if bar.disable:
        announce(f"{title} ({tqdm.format_sizeof(total_bytes, 'B')})" if total_bytes else title)
    return bar
