"""Turns observations into one vector of features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gdgym.learn.normalizer import Normalizer
from gdgym.spec import BehaviorSpec, Observation

OBSERVATION_LIMIT = 10.0
PIXEL_SCALE = 1 / 255
IMAGE_FEATURES = 128
LARGE_IMAGE = 48
SMALLEST_CONVOLVED = 6


def image_layers(image: Observation) -> nn.Sequential:
    """Halves the image until it is small. Narrow, since the game has to run it in GDScript."""
    channels, height, width = image.shape
    layers: list[nn.Module] = []
    while not layers or max(height, width) > SMALLEST_CONVOLVED:
        stride = 4 if not layers and min(height, width) >= LARGE_IMAGE else 2
        filters = 32 if layers else 16
        layers += [nn.Conv2d(channels, filters, stride + 1, stride, stride // 2), nn.ReLU()]
        channels, height, width = filters, (height - 1) // stride + 1, (width - 1) // stride + 1
    dense = nn.Linear(channels * height * width, IMAGE_FEATURES)
    return nn.Sequential(*layers, nn.Flatten(), dense, nn.ReLU())


class Encoder(nn.Module):
    """The features are all the plain observations, standardised, and then each image's."""

    def __init__(self, spec: BehaviorSpec) -> None:
        super().__init__()
        self._observations = spec.observations
        self.plain_indices = [i for i, entry in enumerate(spec.observations) if not entry.is_image]
        self.image_indices = [i for i, entry in enumerate(spec.observations) if entry.is_image]
        plain_size = sum(spec.observations[i].size for i in self.plain_indices)
        self.normalizer = Normalizer(plain_size)
        self.images = nn.ModuleList(image_layers(spec.observations[i]) for i in self.image_indices)
        self.size = plain_size + IMAGE_FEATURES * len(self.images)

    def forward(self, observations: Sequence[Tensor]) -> Tensor:
        """Takes each observation flat, with any leading dimensions."""
        parts = []
        if self.plain_indices:
            standard = self.normalizer(self._plain(observations))
            parts.append(standard.clamp(-OBSERVATION_LIMIT, OBSERVATION_LIMIT))
        for index, layers in zip(self.image_indices, self.images, strict=True):
            pixels = observations[index].reshape(-1, *self._observations[index].shape)
            parts.append(layers(pixels * PIXEL_SCALE).view(*observations[index].shape[:-1], -1))
        return parts[0] if len(parts) == 1 else torch.cat(parts, -1)

    def adapt(self, observations: Sequence[Tensor]) -> None:
        """Takes these rows into the running statistics."""
        if self.plain_indices:
            self.normalizer.update(self._plain(observations))

    def _plain(self, observations: Sequence[Tensor]) -> Tensor:
        return torch.cat([observations[index].float() for index in self.plain_indices], -1)
