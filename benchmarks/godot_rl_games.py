"""Random play against default training, on games that use godot-rl's addon, given by path.

With --ball-chase, they are its Ball Chase, and are held to the targets for speed and skill.
Options that it does not know go to `gdgym train`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from report import Report
from training import train_peer

from gdgym.engine.engine import Engine
from gdgym.engine.game import Game, prepare_game
from gdgym.learn.player import Cast
from gdgym.runs.replay import random_actions

SEED = 1000
BALL_CHASE_SECONDS = "30"
BALL_CHASE_STEPS = 32_000
"""Too few for its time limit, so that only a wall ends an episode."""
BALL_CHASE_PRIZE = 10
"""What a fruit earns and a wall costs. The rest of a step's reward is below 1."""


def train(game: Path, out: Path, *options: str) -> dict[str, Any]:
    """Returns the run's summary."""
    command = [sys.executable, "-m", "gdgym", "train", game, "--out", out, "--json", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{game} did not train:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout)


def play(game: Game, models: list[Path], steps: int) -> tuple[np.ndarray, np.ndarray]:
    """With no models, at random. Returns each step's reward, and each ended episode's return."""
    random = np.random.default_rng(SEED)
    cast = Cast(models, random)
    rewards, returns = [], []
    with Engine(game, {"seed": SEED}) as engine:
        while engine.tally().steps < steps:
            frame = engine.frame()
            engine.act(cast.decide(frame) if models else [random_actions(b, random) for b in frame])
            for block in engine.frame():
                restarted = np.isin(block.ids, block.ids[: block.ended])
                restarted[: block.ended] = False
                rewards.append(block.rewards[~restarted])
                returns.append(block.returns)
    return np.concatenate(rewards), np.concatenate(returns)


def describe(rewards: np.ndarray, returns: np.ndarray) -> str:
    episodes = f"{returns.mean():.2f} ({len(returns):,})" if len(returns) else "none ended"
    return f"{1000 * rewards.mean():,.0f} | {episodes}"


def print_table(games: list[Path], seconds: str, steps: int, options: list[str]) -> None:
    scores = "reward per 1,000 steps | return (episodes)"
    print(f"| Game | Seconds | Steps/s | Random: {scores} | Trained: {scores} |")
    print("|---" * 7 + "|")
    for path in games:
        game = prepare_game(str(path))
        with tempfile.TemporaryDirectory() as out:
            run = train(path, Path(out), "--seconds", seconds, *options)
            trained = play(game, [*Path(out).glob("*.onnx")], steps)
        print(
            f"| {path} | {run['seconds']:.0f} | {run['steps_per_second']:,.0f} | "
            f"{describe(*play(game, [], steps))} | {describe(*trained)} |",
            flush=True,
        )


def judge_ball_chase(games: list[Path], peer_python: Path, options: list[str]) -> None:
    """godot-rl can start only an export, so the first of `games` must be one."""
    report = Report()
    documented = train_peer(peer_python, games[0])
    report.figure("godot-rl, as documented", f"{documented:,.0f} steps/s")
    for path in games:
        with tempfile.TemporaryDirectory() as out:
            run = train(path, Path(out), "--seconds", BALL_CHASE_SECONDS, *options)
            models = [*Path(out).glob("*.onnx")]
            rewards, returns = play(prepare_game(str(path)), models, BALL_CHASE_STEPS)
        prizes = np.round(rewards / BALL_CHASE_PRIZE)
        walls = max(abs(prizes[prizes < 0].sum()), len(returns))  # A fruit may hide one.
        report.figure(f"gdgym on {path.name}", f"{run['steps_per_second']:,.0f} steps/s")
        report.at_least("  speed over godot-rl", run["steps_per_second"] / documented, 8)
        report.at_least("  fruit per 1,000 steps", 1000 * prizes.clip(0).mean(), 45)
        report.at_most("  wall hits per 1,000 steps", 1000 * walls / len(rewards), 1)
    report.finish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("games", type=Path, nargs="+", help="projects, scenes or exports")
    parser.add_argument("--seconds", default="60", help="of training for each")
    parser.add_argument("--score-steps", type=int, default=20_000, help="of play for each score")
    parser.add_argument("--ball-chase", action="store_true", help="the first must be an export")
    parser.add_argument("--peer-python", type=Path, default=sys.executable, help="has godot-rl")
    args, options = parser.parse_known_args()
    if args.ball_chase:
        judge_ball_chase(args.games, args.peer_python, options)
    else:
        print_table(args.games, args.seconds, args.score_steps, options)


if __name__ == "__main__":
    main()
