"""Makes a run's models again, from a checkpoint."""

from pathlib import Path

from gdgym.learn.export import export_policy
from gdgym.learn.godot_rl_export import export_for_godot_rl, obstacle
from gdgym.learn.policy import Policy
from gdgym.runs.config import TrainConfig
from gdgym.runs.config_file import validate
from gdgym.runs.folder import GODOT_RL, write_whole
from gdgym.runs.history import load_latest
from gdgym.runs.policies import new_policy


def export(run: Path, out: Path | None, sample: bool | None) -> dict[Path, bool]:
    """Takes a run's folder or a checkpoint's file. Returns each model, and whether it samples.

    They go to `out`, or else beside the checkpoint. With `sample` None, each does as it did.
    """
    checkpoint = load_latest(run)
    state = checkpoint.state
    config = validate(TrainConfig, state.config)
    written = {}
    for spec in state.behaviors:
        policy = new_policy(config, spec)
        policy.load_arrays(checkpoint.arrays[spec.name], "policy/")
        path = (out or (run if run.is_dir() else run.parent)) / f"{spec.name}.onnx"
        as_saved = state.samples.get(spec.name, config.sample is not False)
        written[path] = as_saved if sample is None else sample
        write_whole(path, export_policy(policy, written[path]))
        if state.godot_rl:
            write_for_godot_rl(path.parent, policy)
    return written


def write_for_godot_rl(folder: Path, policy: Policy) -> None:
    """Unless that addon could not run it."""
    if not obstacle(policy):
        write_whole(folder / GODOT_RL / f"{policy.spec.name}.onnx", export_for_godot_rl(policy))
