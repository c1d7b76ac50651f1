"""The randomness of a policy, which comes in from outside so that it is private and seedable."""

import numpy as np

from gdgym.bridge.frames import Floats
from gdgym.spec import BehaviorSpec


def draw_noise(spec: BehaviorSpec, rows: int, random: np.random.Generator | None) -> Floats:
    """Normal noise for continuous values, and Gumbel noise for choices.

    The largest of logits plus Gumbel noise is a sample of their softmax. With no generator the
    noise is zero, which gives the best action.
    """
    if random is None:
        return np.zeros((rows, spec.noise_width), np.float32)
    parts = [
        (random.gumbel if branch.is_discrete else random.normal)(size=(rows, branch.size))
        for branch in spec.actions
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)
