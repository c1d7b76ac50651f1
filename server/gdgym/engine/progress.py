"""Tells the user about an install. Only on stderr, because stdout carries commands' results."""

import sys
from typing import NoReturn

from tqdm import tqdm


def announce(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def progress_bar(title: str, total_bytes: int | None) -> "tqdm[NoReturn]":
    """A bar on a terminal; one plain line in a log."""
    bar = tqdm(
        desc=title, total=total_bytes, unit="B", unit_scale=True, file=sys.stderr, disable=None
    )
    if bar.disable:
        announce(f"{title} ({tqdm.format_sizeof(total_bytes, 'B')})" if total_bytes else title)
    return bar
