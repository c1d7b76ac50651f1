"""Ends a process when this one ends, even if this one is killed and that one is stuck.

The guard is this file, run by itself. It waits for its standard input to close, which the system
sees to however the parent goes.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

# In a group of its own, Ctrl+C reaches only us, and we get to save first.
OWN_GROUP: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def kill_group(pid: int) -> None:
    """For a process started with `OWN_GROUP`. A wrapper script's game goes with it."""
    with suppress(OSError):  # Gone already.
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


@contextmanager
def guarded(pid: int, *scratch_files: str) -> Iterator[None]:
    """If this process dies within the block, that one is killed and its files are removed."""
    command = [sys.executable, "-I", "-S", __file__, str(pid), *scratch_files]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, **OWN_GROUP
    ) as guard:
        try:
            yield
        finally:
            guard.kill()


if __name__ == "__main__":
    os.read(0, 1)
    kill_group(int(sys.argv[1]))
    for scratch_file in sys.argv[2:]:
        os.unlink(scratch_file)  # noqa: PTH108 (pathlib would double the time to start)
