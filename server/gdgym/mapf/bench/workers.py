"""Runs trials in several processes, and leaves none behind."""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from gdgym.errors import GdgymError
from gdgym.mapf.bench.results import Record
from gdgym.mapf.bench.trial import Trial, trial_runner
from gdgym.runs.interrupt import unwind

QUIT_SECONDS = 3.0

Pipe = Any
"""One end. Its class differs between systems."""


def run_trials(trials: Sequence[Trial], jobs: int, finished: Callable[[Record], None]) -> None:
    if min(jobs, len(trials)) <= 1:
        with trial_runner() as run:
            for trial in trials:
                finished(run(trial))
        return
    waiting = list(reversed(trials))
    workers: dict[Pipe, BaseProcess] = {}
    try:
        for _ in range(min(jobs, len(trials))):
            _start(workers)
        pipes = list(workers)
        while pipes:
            for pipe in wait(pipes, 0.2):  # On Windows, Ctrl+C does not end a wait.
                if record := _receive(pipe):
                    finished(record)
                if not _hand_over(pipe, waiting.pop() if waiting else None):
                    pipes.remove(pipe)
    finally:
        _stop(workers)


def _receive(pipe: Pipe) -> Record | None:
    """None means that the worker is ready, or that it has closed its solvers."""
    try:
        answer: Record | GdgymError | None = pipe.recv()
    except (EOFError, OSError):
        raise GdgymError(
            "A worker process ended early. Run the same command to go on, "
            "with fewer --jobs if memory ran out."
        ) from None
    if isinstance(answer, GdgymError):
        raise answer
    return answer


def _hand_over(pipe: Pipe, trial: Trial | None) -> bool:
    pipe.send(trial)
    if trial is None:
        _receive(pipe)  # On Windows, a worker that is terminated cannot close its engine.
    return trial is not None


def _start(workers: dict[Pipe, BaseProcess]) -> None:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(theirs,), daemon=True)
    # The worker inherits this, so Ctrl+C reaches only us, even while it is still importing.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        process.start()
        workers[ours] = process
    finally:
        signal.signal(signal.SIGINT, handler)
        theirs.close()


def _stop(workers: dict[Pipe, BaseProcess]) -> None:
    for process in workers.values():
        process.terminate()
    for pipe, process in workers.items():
        with suppress(EOFError, OSError):  # A worker hangs up once it has closed its engine.
            while pipe.poll(QUIT_SECONDS):
                pipe.recv_bytes()
        process.kill()
        process.join()
        pipe.close()


def _work(pipe: Pipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: unwind())
    with pipe, suppress(KeyboardInterrupt, EOFError, ConnectionError):  # Stopped, or left alone.
        answer = None
        try:
            with trial_runner() as run:
                pipe.send(None)
                while trial := pipe.recv():
                    pipe.send(run(trial))
        except GdgymError as error:
            answer = error
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Nothing is left to close.
        pipe.send(answer)
