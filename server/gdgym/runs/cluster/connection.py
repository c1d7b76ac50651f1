"""Joins a Ray cluster, or starts one on this machine."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from gdgym.errors import GdgymError, require_extra
from gdgym.runs.config import core_count
from gdgym.runs.interrupt import on_interrupt, unwind

LOCAL = "local"
AUTO = "auto"
REACH_SECONDS = 5.0
JOIN_SECONDS = 20
_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.CRITICAL}
_HOW_TO_JOIN = "Run gdgym on one of the cluster's machines, after `ray start` there."


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Takes `local`, `auto` or HOST:PORT. A connection that this process has already is kept."""
    require_extra("ray", "--ray", "ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == LOCAL:
        # Despite its name, this keeps Ray to loopback on every system. It is read on import.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    if ray.is_initialized():
        yield
        return
    # Ray prints its own account of a lost node there, where only a command's result belongs.
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        try:
            with on_interrupt(unwind):  # Ray takes SIGTERM, and leaving this block gives it back.
                if address == LOCAL:
                    _start()
                else:
                    _join(address)
            yield
        finally:
            if ray.is_initialized():
                ray.shutdown()


def _start() -> None:
    import ray

    # Even with its statistics off, Ray asks cloud metadata addresses where it is running.
    # Given a proxy that is no address, those requests fail before they are sent.
    with patch.dict(os.environ, http_proxy="http://", no_proxy=""):
        ray.init(LOCAL, num_cpus=core_count(), include_dashboard=False, **_QUIET)


def _join(address: str) -> None:
    """On a thread that can be left behind, since Ray retries for many minutes."""
    import ray

    if address != AUTO:
        _reach(address)
    joined: Future[object] = Future()

    def join() -> None:
        try:
            joined.set_result(ray.init(address, **_QUIET))
        except Exception as error:
            joined.set_exception(error)

    threading.Thread(target=join, daemon=True).start()
    if not any(wait([joined], 1).done for _ in range(JOIN_SECONDS)):
        raise GdgymError(f'Ray at "{address}" did not answer in {JOIN_SECONDS} s. {_HOW_TO_JOIN}')
    if error := joined.exception():
        cause = " ".join(str(error).partition("Please")[0].split()).rstrip(".")
        raise GdgymError(f'Cannot join Ray at "{address}": {cause}. {_HOW_TO_JOIN}') from error


def _reach(address: str) -> None:
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise GdgymError(f'--ray is "{address}". Give local, auto, or the head\'s HOST:PORT.')
    try:
        socket.create_connection((host, port), REACH_SECONDS).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GdgymError(
            f"Cannot reach Ray at {address}: {cause}. Give the address that `ray start --head` "
            "printed, or use --ray local."
        ) from error
