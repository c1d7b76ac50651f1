"""Prints measured ratios beside their targets."""

import sys


class Report:
    def __init__(self) -> None:
        self._missed = False

    def figure(self, name: str, value: str) -> None:
        print(f"{name:<58}{value}", flush=True)

    def at_least(self, name: str, value: float, target: float, required: bool = True) -> None:
        self._judge(name, value, f"at least {target:g}", value >= target, required)

    def at_most(self, name: str, value: float, target: float, required: bool = True) -> None:
        self._judge(name, value, f"at most {target:g}", value <= target, required)

    def finish(self) -> None:
        """Exits with a failure if a required target was missed. Aims are only reported."""
        sys.exit(int(self._missed))

    def _judge(self, name: str, value: float, target: str, met: bool, required: bool) -> None:
        kind = "target" if required else "aim"
        self.figure(name, f"{value:<8.3g} {kind}: {target}, {'met' if met else 'MISSED'}")
        self._missed |= required and not met
