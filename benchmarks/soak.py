"""One long run of Ball Chase, whose memory and speed should be the same at its end as early on."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from report import Report


class Sample(NamedTuple):
    seconds: float
    steps: int
    processor_seconds: float
    memory: int
    disk: int


def sample(trainer: psutil.Process, folder: Path) -> Sample:
    progress = json.loads((folder / "progress.json").read_bytes())
    family = [trainer, *trainer.children(recursive=True)]
    return Sample(
        progress["seconds"],
        progress["steps"],
        sum(sum(process.cpu_times()[:2]) for process in family),
        sum(process.memory_info().rss for process in family),
        sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()),
    )


def measure(samples: list[Sample]) -> tuple[float, float, float]:
    """Steps a second, steps for each second of processor time, and GB."""
    seconds, steps, used = (b - a for a, b in zip(samples[0][:3], samples[-1][:3], strict=True))
    return steps / seconds, steps / used, statistics.median(s.memory for s in samples) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    limit = 60 * parser.parse_args().minutes

    samples = []
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "gdgym", "train", "ball_chase", "--out", out]
        trainer = psutil.Popen([*command, "--seconds", str(limit)], stderr=subprocess.DEVNULL)
        while trainer.poll() is None:
            time.sleep(5)
            with suppress(OSError, psutil.Error):  # It is starting, pruning a save or ending.
                samples.append(sample(trainer, Path(out)))
    if trainer.returncode:
        sys.exit("The run failed.")

    report = Report()
    tenths = [
        measure([s for s in samples if index < 10 * s.seconds / limit < min(index + 1, 9.95)])
        for index in range(10)
    ]
    for number, (rate, efficiency, memory) in enumerate(tenths, 1):
        text = f"{rate:,.0f} steps/s, {efficiency:,.0f} a processor second, {memory:.3f} GB"
        report.figure(f"tenth {number}", text)
    report.figure("the run's folder", f"{samples[-1].disk / 1e6:.1f} MB")
    # The first tenth differs, as the agents are still learning not to crash.
    early, late = tenths[1], tenths[-1]
    report.at_least("last tenth over second: steps a processor second", late[1] / early[1], 0.9)
    report.at_least("last tenth over second: steps/s", late[0] / early[0], 0.9, required=False)
    report.at_most("last tenth over second: memory", late[2] / early[2], 1.05)
    report.finish()


if __name__ == "__main__":
    main()
