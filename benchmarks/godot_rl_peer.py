"""Trains a godot-rl game with godot-rl, and prints its steps per second.

training.py runs this with a Python that has godot-rl installed.
"""

import argparse
import subprocess
import time
from typing import Any

import torch
from godot_rl.wrappers.stable_baselines_wrapper import StableBaselinesGodotEnv
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor

PROCESSES = 2
# The settings of its stable-baselines3 example.
DOCUMENTED = {"ent_coef": 0.0001, "n_steps": 32, "learning_rate": 0.0003}
TUNED = DOCUMENTED | {"batch_size": 512, "n_epochs": 4}


class FixedFps(subprocess.Popen):
    """godot-rl's `framerate` joins the flag and its value into one word, which Godot ignores."""

    def __init__(self, command: list[str], **options: Any) -> None:
        super().__init__([*command, "--fixed-fps", "60"], **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--tuned", action="store_true")
    args = parser.parse_args()
    if args.tuned:
        torch.set_num_threads(1)
        subprocess.Popen = FixedFps
    speedup = 1 if args.tuned else 64
    env = VecMonitor(StableBaselinesGodotEnv(args.game, n_parallel=PROCESSES, speedup=speedup))
    try:
        model = PPO("MultiInputPolicy", env, device="cpu", **(TUNED if args.tuned else DOCUMENTED))
        rollout = model.n_steps * env.num_envs
        model.learn(rollout)  # Its start-up is not held against it.
        began = time.perf_counter()
        while time.perf_counter() - began < args.seconds:
            model.learn(4 * rollout, reset_num_timesteps=False)
        rate = (model.num_timesteps - rollout) / (time.perf_counter() - began)
    finally:
        env.close()
    print(f"steps_per_second={rate}")


if __name__ == "__main__":
    main()
