"""Finds the device that a learner computes on."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from gdgym.errors import GdgymError

CPU = torch.device("cpu")


def find_device(name: str) -> torch.device:
    """Tries it, since torch can list a GPU that it has no kernels for."""
    try:
        device = torch.device(name)
        torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:  # Each backend has its own.
        raise GdgymError(f'The device "{name}" cannot be used. {_advice(name, error)}') from error
    return device


@contextmanager
def explain_out_of_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise GdgymError(
            "The learner's device is out of memory. Lower rollout_steps or raise minibatches "
            "under [learning], or use --device cpu."
        ) from error


def _advice(name: str, error: Exception) -> str:
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        present.append("mps")
    choices = f"Choose a --device that is here: {', '.join(present)}."
    if name.startswith("cuda") and not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        return f"This torch has no CUDA (pytorch.org has builds that do). {choices}"
    if name.startswith("cuda"):  # torch's own words name the driver, or the missing kernels.
        reason = str(error).partition("\n")[0].rstrip(". ")
        return f"{reason}. {choices}"
    return choices
