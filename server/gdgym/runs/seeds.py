"""Independent seeds for each part of a run."""

import hashlib


def derive_seed(seed: int, *purpose: str | int) -> int:
    """Unrelated for each purpose, so that engine 1 of seed 0 is not engine 0 of seed 1.

    It fits the 53 bits that a JSON number holds exactly.
    """
    return int.from_bytes(hashlib.sha256(repr((seed, *purpose)).encode()).digest()[:6])
