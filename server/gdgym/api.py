"""Training and exporting, called from Python. docs/python.md describes them."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdgym.cli.progress import ProgressDisplay
from gdgym.runs.folder import write_whole
from gdgym.runs.summary import Progress, Summary

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecEnv

AnyPath = str | os.PathLike[str]

_counting = threading.Lock()
_thread_counts: list[int] = []
"""For each run under way, torch's thread count from before the first of them."""


def train(
    game: AnyPath | None,
    *,
    algo: str | None = None,
    config: AnyPath | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    engines: int | None = None,
    arenas: int | None = None,
    params: Mapping[str, Any] | None = None,
    out: AnyPath | None = None,
    resume: bool = False,
    init_from: AnyPath | None = None,
    ray: str | None = None,
    godot: AnyPath | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Summary:
    """Does what `gdgym train` does, and returns what it writes to summary.json.

    Args:
        game: An example's name, a project, a scene or an export. None waits for the editor's Play.
        progress: Called as the run goes, in place of the lines on standard error.
        settings: Any other key of a config file, such as `device="cuda"` or
            `network={"hidden": [128, 128]}`.

    The other arguments are the command's options of the same names.
    """
    from gdgym.mapf.recipe import EXPERTS
    from gdgym.runs import train as runs

    settings |= {"algo": algo and algo.lower(), "steps": steps, "seconds": seconds, "seed": seed}
    settings |= {"engines": engines, "arenas": arenas, "params": params}
    with _keeping_thread_count(), ProgressDisplay() as display:
        return runs.train(
            None if game is None else os.fspath(game),
            {name: value for name, value in settings.items() if value is not None},
            config_file=_path(config),
            out=_path(out),
            resume=resume,
            godot=_path(godot),
            report=progress or display.show,
            experts=EXPERTS,
            init_from=_path(init_from),
            ray=ray,
        )


def export_sb3(
    model: "BaseAlgorithm", path: AnyPath, env: "VecEnv | None" = None, *, sample: bool = False
) -> Path:
    """Writes a stable-baselines3 model as an .onnx file to drag onto an agent. Returns its path.

    Args:
        model: PPO, A2C, MaskablePPO, SAC, TD3, DDPG or DQN, trained on `VecEnv` or `Env`.
        env: That environment, with its `VecNormalize` if it had one. By default the model's own.
            It may have been closed.
        sample: Whether the game samples actions, rather than taking the best.
    """
    from gdgym.learn.sb3_export import export_model

    file = Path(path).expanduser()
    write_whole(file, export_model(model, env, sample))
    return file


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


@contextmanager
def _keeping_thread_count() -> Iterator[None]:
    import torch

    with _counting:
        _thread_counts.append(_thread_counts[0] if _thread_counts else torch.get_num_threads())
    try:
        yield
    finally:
        with _counting:
            torch.set_num_threads(_thread_counts.pop())
