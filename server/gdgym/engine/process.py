"""One running Godot, and what it prints."""

import json
import os
import queue
import re
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from gdgym.engine.guard import OWN_GROUP, guarded, kill_group
from gdgym.errors import GdgymError

MARKER = "@gdgym "
SHOWN_LINES = 20
LOGGED_LINES = 1000
MAX_LOG_FILE = 1 << 20
MAX_LINE = 1 << 16
QUIT_SECONDS = 2.0
_SCRIPT_ERROR = "SCRIPT ERROR: "
_SCRIPT_PLACE = re.compile(r"\s*at: \S* ?\((.*:\d+)\)")


class GameProcess:
    """Starts the command. Closing it, or leaving its `with` block, ends it for certain."""

    def __init__(
        self,
        command: Sequence[str],
        settings: Mapping[str, Any] | None = None,
        echo: Callable[[str], None] | None = None,
        variables: Mapping[str, str] | None = None,
        log_file: str | None = None,
    ) -> None:
        """`settings` travel in the environment, which no process list shows.

        `log_file` is where Godot was told to log, and is emptied now and then.
        """
        self.reports: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        """What the addon has announced. None follows once the process has ended."""
        self.error: str | None = None
        """The first mistake that the scene has shown."""
        self._lines: deque[str] = deque(maxlen=LOGGED_LINES)
        self._echo = echo
        self._log_file = log_file
        self._closing = ExitStack()
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={
                    # The Mesa that comes with Debian's Godot crashes if another shares its cache.
                    "MESA_SHADER_CACHE_DISABLE": "true",
                    **os.environ,
                    **(variables or {}),
                    "GDGYM_LAUNCH": json.dumps({"folder": str(Path.cwd()), **(settings or {})}),
                },
                encoding="utf-8",
                errors="replace",
                **OWN_GROUP,
            )
        except OSError as error:
            raise GdgymError(
                f"Could not start {command[0]}: {error.strerror}. "
                "Is it an executable for this system?"
            ) from error
        self._closing.enter_context(guarded(self._process.pid, *filter(None, [log_file])))
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self, seconds: float | None) -> int | None:
        """The exit code, or None if it is still running after this long."""
        try:
            code = self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        self._reader.join(QUIT_SECONDS)
        return code

    def keep_to_core(self, core: int) -> None:
        """On Linux. Call it at once, so that the threads which it starts follow."""
        if sys.platform == "linux":
            with suppress(OSError):  # It only saves time.
                os.sched_setaffinity(self._process.pid, [core])
                # Or each thread that wakes would interrupt the one that woke it.
                os.sched_setscheduler(self._process.pid, os.SCHED_BATCH, os.sched_param(0))

    def close(self) -> None:
        if self._process.returncode is None:  # Otherwise its number may be another's by now.
            kill_group(self._process.pid)
        self._closing.close()
        self.wait(None)

    def output(self) -> list[str]:
        return [*self._lines.copy()]

    def last_output(self) -> str:
        """A paragraph to append to an error. Empty if Godot printed nothing."""
        lines = "".join(f"\n  {line}" for line in self.output()[-SHOWN_LINES:])
        return f"\nGodot's last output:{lines}" if lines else ""

    def describe_exit(self) -> str:
        """How the process ended, for an error. Waits briefly, as it may be on its way out."""
        code = self.wait(QUIT_SECONDS)
        if code is None:
            return self.last_output()
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        advice = " Does a script call quit()?" if code == 0 else ""
        return f" Godot {how}.{advice}{self.last_output()}"

    def _read(self) -> None:
        output = self._process.stdout
        assert output is not None
        logged = 0
        with output:
            while line := output.readline(MAX_LINE):
                logged += len(line)
                if self._log_file and logged > MAX_LOG_FILE:
                    logged = 0
                    with suppress(OSError):
                        os.truncate(self._log_file, 0)
                text, marked, report = line.rstrip().partition(MARKER)
                if marked and report.endswith("}"):
                    self._report(json.loads(report))
                elif text:
                    self._note_script_error(text)
                    self._lines.append(text[:300])
                    if self._echo:
                        self._echo(text)
        self.reports.put(None)

    def _note_script_error(self, line: str) -> None:
        """The addon reports these itself, unless the error is what keeps it from starting."""
        place = _SCRIPT_PLACE.fullmatch(line)
        if place and self._lines and self._lines[-1].startswith(_SCRIPT_ERROR):
            self._report({"error": f"{place[1]}: {self._lines[-1].removeprefix(_SCRIPT_ERROR)}"})

    def _report(self, report: dict[str, Any]) -> None:
        if self.error is None:
            self.error = report.get("error")
            self.reports.put(report)
