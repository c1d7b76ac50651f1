"""A screen for games that render their observations."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gdgym.engine.guard import OWN_GROUP, guarded
from gdgym.errors import GdgymError

# Software OpenGL is all that a virtual screen has.
VIRTUAL_OPTIONS = ("--display-driver", "x11", "--rendering-method", "gl_compatibility")


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"))


@contextmanager
def virtual_display() -> Iterator[str]:
    """Starts Xvfb, and gives the value for DISPLAY."""
    if not shutil.which("Xvfb"):
        raise GdgymError(
            "The scene has a camera sensor, and there is no display to render on. Install Xvfb "
            "(on Debian or Ubuntu: sudo apt install xvfb), and gdgym will start it."
        )
    # By default it resets when its last client leaves, and refuses one that comes just then.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with (
        subprocess.Popen(
            [*command, "-noreset"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            **OWN_GROUP,
        ) as server,
        guarded(server.pid),
    ):
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                raise GdgymError("Xvfb did not start. Run `Xvfb :99` to see why.")
            yield f":{number}"
        finally:
            server.terminate()  # This lets it remove its socket.
            with suppress(subprocess.TimeoutExpired):
                server.wait(2)
            server.kill()
