"""Shows progress on standard error: a bar in a terminal, and plain lines otherwise."""

import sys
import time
from typing import Any, Self

from tqdm import tqdm

from gdgym.engine.progress import announce
from gdgym.runs.summary import Progress

SECONDS_PER_LINE = 5.0


class ProgressDisplay:
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._next_line = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, progress: Progress) -> None:
        text = f"{progress.steps:,} steps, {progress.steps_per_second:,.0f} steps/s"
        for name, own in progress.behaviors.items():
            if own.mean_return is not None:
                text += (
                    f", {name if len(progress.behaviors) > 1 else 'return'} {own.mean_return:.2f}"
                )
        text += "".join(f", {name} {value:.0f}" for name, value in progress.gauges.items())
        self.update(progress.fraction, text)

    def update(self, fraction: float, text: str) -> None:
        if sys.stderr.isatty():
            if self._bar is None:
                self._bar = tqdm(
                    total=1.0,
                    initial=fraction,
                    bar_format="{percentage:3.0f}% |{bar}| {remaining} left, {desc}",
                    dynamic_ncols=True,
                    miniters=0,
                )
            self._bar.set_description_str(text, refresh=False)
            self._bar.update(max(fraction - self._bar.n - 1e-9, 0.0))
        elif time.monotonic() >= self._next_line or fraction == 1.0:
            self._next_line = time.monotonic() + SECONDS_PER_LINE
            announce(f"{fraction:4.0%} {text}")
