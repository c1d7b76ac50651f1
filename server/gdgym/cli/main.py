"""The entry point."""

import io
import json
import sys
from collections.abc import Sequence

from gdgym.cli.arguments import build_parser
from gdgym.cli.editor import obey_editor
from gdgym.errors import GdgymError
from gdgym.runs.interrupt import on_interrupt, unwind

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A pipe on Windows is not UTF-8.
    args = build_parser().parse_args(argv)
    as_json = getattr(args, "json", False)
    try:
        from gdgym.cli.commands import COMMANDS

        with on_interrupt(unwind):  # So that no engine is left running.
            if getattr(args, "editor", False):
                obey_editor()
            result, text = COMMANDS[args.command](args)
    except (GdgymError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error)}))
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    if as_json or text:
        print(json.dumps(result) if as_json else text)
    return 0
