"""Typical policies, exported from torch."""

import io
import warnings
from unittest import mock

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common import policies
from torch import nn

from inference.runtime import Case


class Network(nn.Module):
    """Calls `function` with the layers and then the inputs."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function = function
        self.layers = nn.ModuleList(layers)

    def forward(self, *inputs):
        return self.function(*self.layers, *inputs)


def export(build, dynamo=False, opset=None, **options):
    """`build` returns a network and then its inputs, as shapes or tensors."""
    torch.manual_seed(0)
    network, *inputs = build()
    inputs = [x if isinstance(x, torch.Tensor) else torch.randn(1, *x) for x in inputs]
    for name, values in network.state_dict().items():
        # Fresh norms and biases are all ones and zeros, which would hide mistakes.
        if values.ndim == 1 and values.is_floating_point():
            values.uniform_(*((0.5, 1.5) if name.endswith(("var", "weight")) else (-0.3, 0.3)))
    names = [f"input{index}" for index in range(len(inputs))]
    options |= {"input_names": names, "opset_version": opset, "dynamo": dynamo, "verbose": False}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(), tuple(inputs), None if dynamo else file, **options
        )
    content = program.model_proto.SerializeToString() if dynamo else file.getvalue()
    row = {name: x.numpy() for name, x in zip(names, inputs, strict=True)}
    return Case(content, [row, {name: np.flip(x).copy() for name, x in row.items()}])


def _baseline(kind, observations, actions, arrange=lambda x: x):
    policy = kind(observations, actions, lambda _: 0.0, ortho_init=False)

    def forward(policy, *inputs):
        # torch.export cannot trace the checks that a distribution makes of its arguments.
        with mock.patch.object(torch.distributions.Distribution, "_validate_args", False):
            return policy(arrange(*inputs), deterministic=True)

    return Network(forward, policy)


def _box(*shape):
    return spaces.Box(-1, 1, shape)


def mlp():
    return _baseline(policies.ActorCriticPolicy, _box(9), _box(2)), [9]


def multi_input():
    observations = spaces.Dict({"a": _box(2, 3), "b": spaces.Discrete(5)})
    kind, actions = policies.MultiInputActorCriticPolicy, spaces.MultiDiscrete([3, 4])
    network = _baseline(kind, observations, actions, lambda a, b: {"a": a, "b": b})
    return network, [2, 3], torch.tensor([3])


def nature_cnn():
    frames = spaces.Box(0, 255, (4, 84, 84), np.uint8)
    network = _baseline(policies.ActorCriticCnnPolicy, frames, spaces.Discrete(6))
    return network, torch.randint(256, (1, 4, 84, 84), dtype=torch.uint8)


def camera():
    def forward(eyes, head, image, rest):
        return head(torch.cat([eyes(image * (1 / 255)), rest], 1))

    layers = [nn.Conv2d(3, 8, 5, 2), nn.ReLU(), nn.Conv2d(8, 6, 3, 2), nn.ReLU(), nn.Flatten()]
    eyes = nn.Sequential(*layers, nn.Linear(36, 16), nn.ReLU())
    return Network(forward, eyes, nn.Linear(19, 2)), torch.rand(1, 3, 15, 18) * 255, [3]


def lstm():
    def forward(layer, x, hidden, memory):
        y, state = layer(x, (hidden.transpose(0, 1), memory.transpose(0, 1)))
        return y, *state

    layer = nn.LSTM(5, 7, 2, batch_first=True, bidirectional=True)
    return Network(forward, layer), [3, 5], [4, 7], [4, 7]


def gru():
    return Network(lambda layer, x: layer(x), nn.GRU(5, 70, batch_first=True)), [4, 5]


def cells():
    def forward(first, second, x, hidden, memory, state):
        hidden, memory = first(x, (hidden, memory))
        return hidden, memory, second(hidden, state)

    return Network(forward, nn.LSTMCell(5, 8), nn.GRUCell(8, 6)), [5], [8], [8], [6]


def norms():
    layers = [nn.Conv1d(3, 4, 3, padding=1, padding_mode="reflect"), nn.GroupNorm(2, 4), nn.Mish()]
    layers += [nn.MaxPool1d(2), nn.Flatten(), nn.LayerNorm(12), nn.GELU(), nn.Dropout()]
    layers += [nn.Linear(12, 9), nn.BatchNorm1d(9), nn.PReLU(9), nn.SELU(), nn.Softplus()]
    return nn.Sequential(*layers), [3, 7]


def residual():
    def forward(stem, block, head, x):
        x = stem(x)
        return head(torch.relu(x + block(x)))

    stem = nn.Sequential(nn.ZeroPad2d(1), nn.Conv2d(3, 6, 3), nn.MaxPool2d(3, 2, 1))
    block = [nn.Conv2d(6, 6, 3, padding=1), nn.BatchNorm2d(6), nn.ReLU()]
    block += [nn.Conv2d(6, 6, 3, padding="same", groups=6), nn.BatchNorm2d(6), nn.Hardswish()]
    head = nn.Sequential(nn.AvgPool2d(2), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    return Network(forward, stem, nn.Sequential(*block), head), [3, 9, 11]


def attention():
    def forward(embedding, block, tokens):
        return block(embedding(tokens), src_key_padding_mask=tokens == 0).mean(1)

    block = nn.TransformerEncoderLayer(12, 3, 20, batch_first=True)
    return Network(forward, nn.Embedding(10, 12), block), torch.tensor([[3, 9, 0, 1, 4]])
