"""Default Ball Chase training beside godot-rl, and its memory. Run it on an idle machine."""

import argparse
import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from report import Report

from gdgym.runs.config import DEFAULT_STEPS


def train(*options: str) -> tuple[float, float]:
    """Returns steps per second, and the peak memory of trainer and engines together, in GB."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "gdgym", "train", "ball_chase", "--out", out, *options]
        trainer = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        peak = 0
        while trainer.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [trainer, *trainer.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(1)
        return json.loads(Path(out, "summary.json").read_bytes())["steps_per_second"], peak / 1e9


def train_peer(python: Path, game: Path, *options: str) -> float:
    script = Path(__file__).with_name("godot_rl_peer.py")
    printed = subprocess.run([python, script, game, *options], capture_output=True, text=True)
    found = re.search(r"steps_per_second=(\S+)", printed.stdout)
    if not found:
        sys.exit(f"godot-rl did not finish:\n{printed.stderr[-2000:]}")
    return float(found[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-game", type=Path, help="an export of godot-rl's BallChase")
    parser.add_argument("--peer-python", type=Path, default=sys.executable, help="has godot-rl")
    parser.add_argument("--long", action="store_true", help="also a run ten times as long")
    args = parser.parse_args()

    report = Report()
    rate, memory = train()
    report.figure("gdgym, defaults", f"{rate:,.0f} steps/s")
    report.at_most("peak memory, GB", memory, 1.5)
    if args.peer_game:
        documented = train_peer(args.peer_python, args.peer_game)
        report.figure("godot-rl, as documented", f"{documented:,.0f} steps/s")
        report.at_least("speed over godot-rl as documented", rate / documented, 20)
        tuned = train_peer(args.peer_python, args.peer_game, "--tuned")
        report.figure("godot-rl, tuned", f"{tuned:,.0f} steps/s")
        report.at_least("speed over godot-rl tuned", rate / tuned, 4, required=False)
    if args.long:
        long_rate, long_memory = train("--steps", str(10 * DEFAULT_STEPS))
        report.figure("gdgym, ten times as long", f"{long_rate:,.0f} steps/s, {long_memory:.2f} GB")
        report.at_most("peak memory, over the default run's", long_memory / memory, 1.1)
    report.finish()


if __name__ == "__main__":
    main()
