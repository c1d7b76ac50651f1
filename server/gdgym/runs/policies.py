"""Makes the policies that a config describes."""

import torch

from gdgym.learn.policy import Policy
from gdgym.runs.config import TrainConfig
from gdgym.runs.seeds import derive_seed
from gdgym.spec import BehaviorSpec


def new_policy(config: TrainConfig, spec: BehaviorSpec) -> Policy:
    seed = derive_seed(config.seed, "weights", spec.name)
    own = config.for_behavior(spec.name)
    policy = Policy(spec, own.network, seed, own.learning.predicted_labels)
    # Without these instructions it is many times slower than 32 bits.
    policy.in_16_bits = own.learning.bfloat16 and torch.cpu._is_avx512_bf16_supported()
    return policy


def use_one_core() -> None:
    """Small networks gain nothing from more, and the engines need them. Each thread must ask."""
    torch.set_num_threads(1)
    torch.get_num_threads()  # Applies the setting to this thread's own maths library.
