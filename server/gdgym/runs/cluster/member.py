"""The trainer's end of one worker."""

import time
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

import gdgym
from gdgym.bridge.tally import Tally
from gdgym.engine.progress import announce
from gdgym.errors import GdgymError, LinkError
from gdgym.runs.cluster.worker import Assignment, Pulse, Worker
from gdgym.spec import BehaviorSpec

PULSE_SECONDS = 2.0
START_SECONDS = 120.0
"""For Ray to find a worker its CPU, and for torch to load."""


class LostError(GdgymError):
    """A worker died, or went silent."""


def _version_probe() -> Any:
    """Nested, so that Ray sends its code, and it runs where gdgym is missing or different."""

    def version() -> str | None:
        try:
            return str(__import__("gdgym").__version__)
        except (ImportError, AttributeError):
            return None

    return ray.remote(version)


_VERSION = _version_probe()
_WORKER: Any = ray.remote(Worker)


class Member:
    """Starts the worker. Nothing here waits for it."""

    def __init__(self, node: str, address: str, assignment: Assignment) -> None:
        self.node = node
        self.address = address
        self.scene: Tally | None = None
        """None until its game has started."""
        self.specs: list[BehaviorSpec] = []
        self.rate: float | None = None
        """Steps per second, once it has played."""
        self.restarts = 0
        self.log: list[str] = []
        here = NodeAffinitySchedulingStrategy(node, soft=False)
        self._version = _VERSION.options(num_cpus=0, scheduling_strategy=here).remote()
        self.actor = _WORKER.options(
            num_cpus=1, max_concurrency=3, scheduling_strategy=here
        ).remote()
        self.job: Any = self.actor.start.remote(assignment)
        """What it is busy with."""
        self._silence = assignment.config.freeze_timeout
        self._patience = START_SECONDS
        self.pulse: Any = None
        """The one that is awaited."""
        self._ask_for_pulse()

    @property
    def agents(self) -> int:
        return sum(self.scene.agents.values()) if self.scene else 0

    def take_result(self) -> Any:
        """Of a job that is done."""
        job, self.job = self.job, None
        if self.scene:
            return _result(job)
        version = _result(self._version)
        if version != gdgym.__version__:
            raise LinkError(
                f"It has {f'gdgym {version}' if version else 'no gdgym'}, and the trainer has "
                f"{gdgym.__version__}. Install the same version on every node, in the Python "
                "that runs `ray start`."
            )
        self.scene, self.specs = _result(job)
        return None

    def check_pulse(self) -> None:
        waited = time.monotonic() - self._asked_at
        if self.pulse is None:
            if waited > PULSE_SECONDS:
                self._ask_for_pulse()
        elif ray.wait([self.pulse], timeout=0)[0]:
            try:
                self.hear_pulse()
            except Exception:
                if self.scene:  # Otherwise its start fails too, and says why.
                    raise
        elif waited > self._patience:
            cause = "" if self.scene else " Is another job using the node's CPUs?"
            raise LostError(f"Its worker did not answer for {self._patience:.0f} s.{cause}")

    def hear_pulse(self) -> None:
        asked, self.pulse = self.pulse, None
        pulse: Pulse = _result(asked)
        self._patience = self._silence if self.scene else START_SECONDS
        self.restarts = pulse.restarts
        self.log = self.log if pulse.log is None else pulse.log
        for line in filter(None, pulse.announced.splitlines()):
            announce(f"{self.address}: {line}")

    def _ask_for_pulse(self) -> None:
        self.pulse = self.actor.pulse.remote()
        self._asked_at = time.monotonic()


def _result(reference: Any) -> Any:
    """A worker's error is raised as it was there, without Ray's wrapping."""
    try:
        return ray.get(reference, timeout=START_SECONDS)
    except RayTaskError as error:
        if isinstance(error.cause, GdgymError | OSError):
            raise error.cause from None
        raise
    except RayError as error:
        raise LostError("Its worker or the node itself has ended.") from error
