"""Running standardisation that is part of a network's state."""

from collections.abc import Callable
from typing import Self

import torch
from stable_baselines3.common.running_mean_std import RunningMeanStd
from torch import Tensor, nn

MIN_VARIANCE = 1e-8


class Normalizer(nn.Module):
    """Maps values to a mean of 0 and a deviation of 1, by all that it has been shown."""

    mean: Tensor
    scale: Tensor
    moments: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))
        # Mean, variance and count, in double precision.
        self.register_buffer("moments", torch.zeros(3, size, dtype=torch.float64))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) * self.scale

    def restore(self, normalized: Tensor) -> Tensor:
        return normalized / self.scale + self.mean

    def update(self, values: Tensor) -> None:
        """Takes [rows, size]."""
        running = RunningMeanStd()
        running.mean, running.var, counts = self.moments.numpy()
        running.count = counts[0]
        running.update(values.cpu().double().numpy())
        self.moments[0] = torch.from_numpy(running.mean)
        self.moments[1] = torch.from_numpy(running.var)
        self.moments[2] = running.count
        self.mean.copy_(self.moments[0].float())
        self.scale.copy_((self.moments[1] + MIN_VARIANCE).rsqrt().float())

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """`to()` leaves the moments on the CPU, since Apple's GPUs have no double precision."""
        moments = self._buffers.pop("moments")
        super()._apply(fn, recurse)  # type: ignore[no-untyped-call]
        self._buffers["moments"] = moments
        return self
