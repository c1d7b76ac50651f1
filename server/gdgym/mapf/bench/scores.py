"""Sums records up as success rates, path lengths and delays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from gdgym.mapf.bench.protocol import DENSITIES, Cell
from gdgym.mapf.bench.results import AnyCell, Record, Setup

PUBLISHED = "PRIMAL, published"

Rates = Mapping[Cell, float]
"""Success in per cent."""


@dataclass(frozen=True)
class Score:
    setup: Setup
    records: list[Record]

    def by_cell(self) -> dict[AnyCell, list[Record]]:
        cells: dict[AnyCell, list[Record]] = {}
        for record in self.records:
            cells.setdefault(record.cell, []).append(record)
        return dict(sorted(cells.items()))

    def rates(self, any_length: bool = False) -> Rates:
        """In the cells of PRIMAL's test."""
        return {
            cell: success_pct(records, any_length)
            for cell, records in self.by_cell().items()
            if isinstance(cell, Cell)
        }

    def stretches(self) -> dict[tuple[Cell, int], float]:
        """Sum of costs over the sum of shortest distances, for each solved instance of PRIMAL's."""
        return {
            (cell, index): cost / shortest
            for (cell, index), (cost, shortest) in self._costs().items()
            if shortest and isinstance(cell, Cell)
        }

    def delays(self) -> dict[tuple[AnyCell, int], int]:
        """Sum of costs less the sum of shortest distances, for each solved instance."""
        return {key: cost - shortest for key, (cost, shortest) in self._costs().items()}

    def _costs(self) -> dict[tuple[AnyCell, int], tuple[int, int]]:
        return {
            (record.cell, record.index): (record.sum_of_costs, record.shortest)
            for record in self.records
            if record.solved and record.sum_of_costs is not None and record.shortest is not None
        }

    @property
    def invalid(self) -> int:
        return sum(record.invalid for record in self.records)


def success_pct(records: Iterable[Record], any_length: bool = False) -> float:
    """With `any_length`, a plan that reaches the goals too late counts too."""
    return 100 * fmean(r.makespan is not None if any_length else r.solved for r in records)


def by_density(values: Iterable[tuple[Cell, float]]) -> dict[str, float | None]:
    """The mean at each density, then that of all."""
    groups: dict[str, list[float]] = {f"{density:g}": [] for density in DENSITIES} | {"all": []}
    for cell, value in values:
        groups[f"{cell.density:g}"].append(value)
        groups["all"].append(value)
    return {name: fmean(group) if group else None for name, group in groups.items()}


def all_rates(scores: Mapping[str, Score], published: Rates) -> dict[str, Rates]:
    rates = {name: score.rates() for name, score in scores.items()}
    return {PUBLISHED: published, **rates} if published else rates


def shared_stretches(
    scores: Mapping[str, Score], first: str, second: str
) -> dict[str, dict[tuple[Cell, int], float]]:
    """Those of two solvers, on the instances that both solve."""
    pair = {name: scores[name].stretches() for name in (first, second) if name in scores}
    if len(pair) < 2:
        return {}
    both = pair[first].keys() & pair[second].keys()
    return {name: {key: own[key] for key in sorted(both)} for name, own in pair.items()}
