"""What the report of either test has: delays, settings and its files."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from gdgym.mapf.bench.delay import compare_delays
from gdgym.mapf.bench.markdown import number, table
from gdgym.mapf.bench.scores import Score


class Report(ABC):
    FILE: ClassVar[str]
    GROUPS: ClassVar[tuple[str, ...]]
    """The fields of a cell that delays are grouped on."""

    def __init__(self, scores: Mapping[str, Score]) -> None:
        self.scores = scores
        self._delays = compare_delays(scores, self.GROUPS)

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """By name. FILE is among them."""

    @abstractmethod
    def _headline(self) -> str: ...

    @abstractmethod
    def _solver_json(self, score: Score) -> dict[str, Any]: ...

    @abstractmethod
    def _published_json(self) -> dict[str, Any] | None: ...

    def summary(self) -> str:
        """For the terminal."""
        lines = [self._headline()]
        if self._delays:
            lines += ["Total delay where guided and shield both solve", self._delay_table()]
        for name, score in self.scores.items():
            if score.invalid:
                lines.append(
                    f"Warning: {score.invalid} of {name}'s plans broke a rule, and failed."
                )
        return "\n".join(lines)

    def as_json(self) -> dict[str, Any]:
        solvers = {
            name: {
                **self._solver_json(score),
                "cells": len(score.by_cell()),
                "instances": len(score.records),
                "invalid": score.invalid,
                "setup": score.setup.model_dump(),
            }
            for name, score in self.scores.items()
        }
        delay = self._delays.as_json() if self._delays else None
        return {"solvers": solvers, "published": self._published_json(), "delay": delay}

    def _delay_section(self) -> list[str]:
        if not self._delays:
            return []
        return [
            "## Total delay of guided and shield",
            "Sum of costs less the sum of shortest distances, added up over the instances that "
            "both solve. The last two columns count those on which each has the smaller delay.",
            self._delay_table(),
        ]

    def _delay_table(self) -> str:
        assert self._delays
        groups = {"All": self._delays.overall} | {
            f"{field.capitalize()} {value}": delays
            for field, group in self._delays.groups.items()
            for value, delays in group.items()
        }
        rows = []
        for name, own in groups.items():
            totals = own.guided, own.shield, number(own.reduction_pct, 1)
            rows.append([name, own.instances, *totals, own.guided_better, own.shield_better])
        heads = ["Group", "Instances", "guided", "shield", "Reduction, %"]
        return table([*heads, "guided better", "shield better"], rows)

    def _settings_section(self) -> list[str]:
        fields = ("solver", "data", "seed", "model", "seconds", "megabytes", "inflation", "version")
        rows = [[*(getattr(s.setup, f) for f in fields), s.invalid] for s in self.scores.values()]
        return ["## Settings", table([*map(str.capitalize, fields), "Invalid plans"], rows)]
