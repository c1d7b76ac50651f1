"""How many steps a second one engine gives of the `mapf` scene, apart from the policy's time."""

import time

import numpy as np
from report import Report

from gdgym.engine.bundled import MODELS
from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.engine.launch import Launch
from gdgym.learn.model_file import ModelFile
from gdgym.learn.player import Player
from gdgym.runs.config import TrainConfig
from gdgym.runs.config_file import read_toml, validate

AIM = 25_000
STEPS = 300_000


def configured(name: str) -> Launch:
    return validate(TrainConfig, read_toml(MODELS / "mapf" / name)).launch_for(0)


def large(side: int, agents: int, blocking: bool) -> Launch:
    params = {"size": side, "agents": agents, "density": 0.2, "blocking": blocking}
    return TrainConfig(arenas=1, params=dict(params)).launch()


def rate(launch: Launch) -> float:
    """Played by the shipped policy, as blocking costs nothing until agents arrive."""
    player = Player(ModelFile.open(MODELS / "mapf/primal.onnx"), np.random.default_rng(0))
    steps, seconds = 0, 0.0
    with Engine(prepare_game("mapf"), launch) as engine:
        while steps < STEPS:
            (block,) = engine.frame()
            actions = player.decide(block)
            began = time.perf_counter()
            engine.act([actions])
            engine.frame()
            seconds += time.perf_counter() - began
            steps += block.deciding
    return steps / seconds


def main() -> None:
    report = Report()
    cases = {
        "the shipped config": configured("config.toml"),
        "the paper's worlds, with blocking": configured("recipe.toml"),
        "1,024 agents on 160 x 160": large(160, 1024, False),
        "the same, with blocking": large(160, 1024, True),
    }
    for name, launch in cases.items():
        measured = rate(launch)
        report.figure(name, f"{measured:,.0f} steps/s")
        report.at_least(f"  over {AIM:,}", measured / AIM, 1, required=False)


if __name__ == "__main__":
    main()
