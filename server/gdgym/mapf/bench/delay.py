"""What the guided policy's network gains over its shield alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gdgym.mapf.bench.scores import Score
from gdgym.mapf.solver_names import GUIDED, SHIELD


@dataclass(frozen=True)
class Delays:
    """Over the instances that both solve."""

    instances: int
    guided: int
    shield: int
    reduction_pct: float | None
    """None if the shield has no delay to reduce."""
    guided_better: int
    shield_better: int

    @classmethod
    def of(cls, pairs: Sequence[tuple[int, int]]) -> "Delays":
        """Each pair is one instance's delay with the network, then without."""
        guided, shield = sum(g for g, _ in pairs), sum(s for _, s in pairs)
        reduction = 100 * (shield - guided) / shield if shield else None
        wins, losses = sum(g < s for g, s in pairs), sum(g > s for g, s in pairs)
        return cls(len(pairs), guided, shield, reduction, wins, losses)


@dataclass(frozen=True)
class DelayComparison:
    overall: Delays
    groups: dict[str, dict[str, Delays]]
    """By what the instances are grouped on, then by its value."""

    def as_json(self) -> dict[str, Any]:
        return {"all": vars(self.overall)} | {
            f"by_{field}": {value: vars(delays) for value, delays in group.items()}
            for field, group in self.groups.items()
        }


def compare_delays(scores: Mapping[str, Score], fields: Sequence[str]) -> DelayComparison | None:
    """Grouped on each of a cell's `fields` in turn. None unless both solvers have results."""
    if GUIDED not in scores or SHIELD not in scores:
        return None
    guided, shield = scores[GUIDED].delays(), scores[SHIELD].delays()
    both = [(key[0], (guided[key], shield[key])) for key in guided if key in shield]
    groups: dict[str, dict[str, Delays]] = {}
    for field in fields:
        groups[field] = {}
        for value in sorted({getattr(cell, field) for cell, _ in both}):
            pairs = [pair for cell, pair in both if getattr(cell, field) == value]
            groups[field][value if isinstance(value, str) else f"{value:g}"] = Delays.of(pairs)
    return DelayComparison(Delays.of([pair for _, pair in both]), groups)
