"""Asks a program whether it is a Godot that gdgym can use."""

import re
import subprocess
import tempfile
from pathlib import Path

from gdgym.errors import GdgymError

MINIMUM = (4, 6)
MINIMUM_TEXT = ".".join(map(str, MINIMUM))
# The answer takes a fraction of a second, unless a virus scanner is reading a new binary.
ANSWER_SECONDS = 20.0

_VERSION_LINE = re.compile(r"^(\d+)\.(\d+)(?:\.\d+)*\.(?:stable|rc|beta|alpha|dev)\S*", re.M)


class UnusableGodotError(GdgymError):
    """Gives only the cause: the remedy depends on who chose the program."""


def check_version(program: Path) -> str:
    """Returns a version such as `4.6.3.stable.mono.official.abc123`, if it is new enough."""
    # Not a pipe: on Windows, a hung wrapper's child would hold it open past the time-out.
    with tempfile.TemporaryFile() as output:
        try:
            subprocess.run(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                timeout=ANSWER_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise UnusableGodotError(
                f"{program} did not answer --version within {ANSWER_SECONDS:g} s"
            ) from None
        except OSError as error:
            raise UnusableGodotError(f"{program} cannot be run ({error.strerror})") from error
        output.seek(0)
        answer = output.read(65536).decode(errors="replace")

    version = _VERSION_LINE.search(answer)
    if version is None:
        raise UnusableGodotError(
            f"{program} is not a working Godot: --version printed {answer.strip()[:200]!r}"
        )
    if (int(version[1]), int(version[2])) < MINIMUM:
        raise UnusableGodotError(f"{program} is Godot {version[0]}, which is too old")
    return version[0]
