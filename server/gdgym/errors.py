"""The errors that users are meant to read."""

import difflib
import importlib.util
from collections.abc import Collection, Iterable


class GdgymError(Exception):
    """A problem the user can fix. The message gives the cause and the remedy."""


class SceneError(GdgymError):
    """The scene reported a mistake of its own, such as a script error."""


class NeedsDisplayError(SceneError):
    """The scene has a camera sensor, and was started headless."""


def scene_error(message: str) -> SceneError:
    needs_display = message.startswith("A camera sensor needs a display.")
    return NeedsDisplayError(message) if needs_display else SceneError(message)


class LinkError(GdgymError):
    """The engine went away, went silent, or broke the protocol."""


class SilenceError(LinkError):
    """Nothing came, or could be sent, in time."""


class DivergedError(GdgymError):
    """An update gave numbers that are not finite."""


class WriteError(GdgymError):
    """A file could not be written, and is as it was."""


class DamagedError(GdgymError):
    """A checkpoint is not as it was written."""


class ClosedError(LinkError):
    """An `Engine` raises it only for a game that the editor started, whose Stop was pressed."""


def require_extra(extra: str, what: str, *modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise GdgymError(
                f'{what} needs the package {module}. Install gdgym again with its "{extra}" extra. '
                f'In its folder, that is: pip install ".[{extra}]"'
            )


def refuse_near_miss(what: str, word: str, known: Collection[str]) -> None:
    """For a name that may yet turn up: only one that is close to a known name is a mistake."""
    if word not in known and difflib.get_close_matches(word.lower(), known, cutoff=0.8):
        raise GdgymError(f'{what} "{word}". {suggest(word, known)}')


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them all."""
    options = sorted(known)
    nearest = difflib.get_close_matches(word.lower(), options, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"Choose from: {', '.join(options)}."
