"""Turns observations into one vector of features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gdgym.errors import GdgymError
from gdgym.learn.normalizer import Normalizer
from gdgym.learn.settings import Convolution, NetworkSettings
from gdgym.spec import BehaviorSpec, Observation

OBSERVATION_LIMIT = 10.0
PIXEL_SCALE = 1 / 255
IMAGE_FEATURES = 128
LARGE_IMAGE = 48
SMALLEST_CONVOLVED = 6


def image_layers(image: Observation, convolutions: Sequence[Convolution] | None) -> nn.Sequential:
    """Ends in a flat vector."""
    if convolutions is None:
        return _default_layers(image)
    layers: list[nn.Module] = []
    channels, side = image.shape[0], min(image.shape[1:])
    for number, layer in enumerate(convolutions, 1):
        padding = layer.kernel // 2 if layer.padded else 0
        side = ((side + 2 * padding - layer.kernel) // layer.stride + 1) // layer.pool
        if side < 1:
            raise GdgymError(
                f"Convolution {number} leaves nothing of the image {image}. Remove it."
            )
        layers += [nn.Conv2d(channels, layer.filters, layer.kernel, layer.stride, padding)]
        layers += [nn.ReLU(), nn.MaxPool2d(layer.pool)] if layer.pool > 1 else [nn.ReLU()]
        channels = layer.filters
    return nn.Sequential(*layers, nn.Flatten())


def _default_layers(image: Observation) -> nn.Sequential:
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

    def __init__(self, spec: BehaviorSpec, network: NetworkSettings) -> None:
        super().__init__()
        self._observations = spec.observations
        self.plain_indices = [i for i, entry in enumerate(spec.observations) if not entry.is_image]
        self.image_indices = [i for i, entry in enumerate(spec.observations) if entry.is_image]
        plain_size = sum(spec.observations[i].size for i in self.plain_indices)
        self.normalizer = Normalizer(plain_size)
        self.plain = nn.Sequential()
        if network.vector_features and plain_size:
            self.plain = nn.Sequential(nn.Linear(plain_size, network.vector_features), nn.ReLU())
        self.images = nn.ModuleList(
            image_layers(spec.observations[i], network.convolutions) for i in self.image_indices
        )
        with torch.no_grad():
            self.size: int = self(
                [torch.zeros(1, entry.size) for entry in spec.observations]
            ).shape[1]

    def forward(self, observations: Sequence[Tensor], dtype: torch.dtype = torch.float32) -> Tensor:
        """Takes each observation flat, with any leading dimensions."""
        parts = []
        if self.plain_indices:
            standard = self.normalizer(self._plain(observations))
            parts.append(
                self.plain(standard.clamp(-OBSERVATION_LIMIT, OBSERVATION_LIMIT).to(dtype))
            )
        for index, layers in zip(self.image_indices, self.images, strict=True):
            pixels = observations[index].reshape(-1, *self._observations[index].shape)
            pixels = pixels.to(dtype, copy=True).mul_(PIXEL_SCALE)
            features = layers(pixels)
            parts.append(features.view(*observations[index].shape[:-1], features.shape[1]))
        return parts[0] if len(parts) == 1 else torch.cat(parts, -1)

    def adapt(self, observations: Sequence[Tensor]) -> None:
        """Takes these rows into the running statistics."""
        if self.plain_indices:
            self.normalizer.update(self._plain(observations))

    def _plain(self, observations: Sequence[Tensor]) -> Tensor:
        return torch.cat([observations[index].float() for index in self.plain_indices], -1)
