"""Train game characters in Godot 4 and ship them as ONNX."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gdgym.api import export_sb3 as export_sb3
    from gdgym.api import train as train
    from gdgym.envs.parallel import ParallelEnv as ParallelEnv
    from gdgym.envs.sb3 import VecEnv as VecEnv
    from gdgym.envs.single import Env as Env
    from gdgym.envs.turns import AECEnv as AECEnv
    from gdgym.envs.vector import VectorEnv as VectorEnv
    from gdgym.errors import GdgymError as GdgymError

__version__ = "0.2.0"

# Each is imported when first used, so that nobody waits for torch, or needs an extra, in vain.
_HOMES = {
    "AECEnv": "envs.turns",
    "Env": "envs.single",
    "GdgymError": "errors",
    "ParallelEnv": "envs.parallel",
    "VecEnv": "envs.sb3",
    "VectorEnv": "envs.vector",
    "export_sb3": "api",
    "train": "api",
}

if not TYPE_CHECKING:  # Or a type checker would let any misspelt name pass.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'gdgym' has no attribute {name!r}")
        if name in {"AECEnv", "ParallelEnv"}:
            from gdgym.errors import require_extra

            require_extra("pettingzoo", f"gdgym.{name}", "pettingzoo")
        return getattr(importlib.import_module(f"gdgym.{_HOMES[name]}"), name)
