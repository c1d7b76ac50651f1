"""Whole policies give the same answers as onnxruntime."""

from functools import partial

import numpy as np
import pytest
from torch import nn

from inference import layers
from inference.exports import export
from inference.graphs import policy
from inference.runtime import assert_matches_onnxruntime


class Viewed(nn.Module):
    def forward(self, x):
        return -x.view(x.size(0), -1) / 3


def from_torch(shape, *modules, **options):
    batch = {"input0": {0: "batch"}}
    return export(lambda: (nn.Sequential(*modules), shape), dynamic_axes=batch, **options)


def random_policy(seed):
    random = np.random.default_rng(seed)

    def sizes(fewest, most, largest):
        return random.integers(1, largest, random.integers(fewest, most + 1)).tolist()

    return policy(
        seed,
        shapes=[sizes(1, 3, 8) for _ in range(random.integers(1, 4))],
        hidden=sizes(0, 3, random.choice([10, 70, 300])),
        activation=random.choice(["Tanh", "Relu"]),
        continuous=sizes(1, 2, 7),
        discrete=sizes(0, 3, 9),
        memory=int(random.choice([0, 0, 5, 32, 130])),
    )


POLICIES = {
    "small": lambda: policy(0, [[21]], [64, 64]),
    "discrete": lambda: policy(1, [[21]], [64, 64], continuous=(), discrete=(5, 3)),
    "wide": lambda: policy(2, [[3, 20, 21], [7]], [517, 301], "Relu", memory=260),
    "too deep to unroll": lambda: policy(3, [[30]], [62] * 30, discrete=(4,), memory=9),
    "torch": lambda: from_torch([9], nn.Linear(9, 33), nn.Tanh(), nn.Linear(33, 4), nn.Softmax(1)),
    "torch view": lambda: from_torch([2, 5], Viewed(), nn.Linear(10, 7), nn.ELU(), opset=11),
    "torch rows": lambda: from_torch([3, 5], nn.Linear(5, 6), nn.SiLU(), nn.Flatten()),
    "torch unfolded": lambda: from_torch(
        [5],
        nn.Linear(5, 6, bias=False),
        nn.LeakyReLU(),
        opset=9,
        do_constant_folding=False,
        keep_initializers_as_inputs=True,
    ),
    "five million weights": layers.large,
} | {
    f"{make.__name__} {seed}": partial(make, seed)
    for make in (random_policy, layers.random_conv, layers.random_recurrent)
    for seed in range(30)
}


@pytest.fixture(scope="module")
def results(runtime):
    return runtime.run({name: build() for name, build in POLICIES.items()})


@pytest.mark.parametrize("name", POLICIES)
def test_policy_matches_onnxruntime(results, name):
    assert_matches_onnxruntime(results[name])
