"""Turns the text of an option into its value."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path


def path(text: str) -> Path:
    return Path(text).expanduser()


def count(text: str) -> int:
    """Takes 2000000, 2,000,000, 2e6, 2M and 500k."""
    try:
        return int(float(text.replace(",", "").lower().replace("k", "e3").replace("m", "e6")))
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text} is not a number such as 50000 or 2M") from None


def param(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise argparse.ArgumentTypeError(f"{text} is not of the form NAME=VALUE")
    return name, value


def between(kind: type[int] | type[float], low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            what = "a whole number" if kind is int else "a number"
            raise argparse.ArgumentTypeError(f"{text} is not {what} from {low:,} to {high:,}")
        return value

    return read
