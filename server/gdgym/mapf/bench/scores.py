"""Sums records up as success rates and path lengths."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from gdgym.mapf.bench.protocol import DENSITIES, Cell
from gdgym.mapf.bench.results import Record, Setup
from gdgym.mapf.solver_names import PRIMAL

PUBLISHED = "PRIMAL, published"

Rates = Mapping[Cell, float]
"""Success in per cent."""


@dataclass(frozen=True)
class Score:
    setup: Setup
    records: list[Record]

    def rates(self, any_length: bool = False) -> Rates:
        """With `any_length`, a plan that reaches the goals too late counts too."""
        cells: dict[Cell, list[bool]] = {}
        for record in self.records:
            success = record.makespan is not None if any_length else record.solved
            cells.setdefault(record.cell, []).append(success)
        return {cell: 100 * fmean(cells[cell]) for cell in sorted(cells)}

    def stretches(self) -> dict[tuple[Cell, int], float]:
        """Sum of costs over the sum of shortest distances, for each solved instance."""
        return {
            (record.cell, record.index): record.sum_of_costs / record.shortest
            for record in self.records
            if record.solved and record.sum_of_costs and record.shortest
        }

    @property
    def invalid(self) -> int:
        return sum(record.invalid for record in self.records)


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


def shared_stretches(scores: Mapping[str, Score]) -> dict[str, dict[tuple[Cell, int], float]]:
    """Those of the policy and of LaCAM, on the instances that both solve."""
    pair = {name: scores[name].stretches() for name in (PRIMAL, "lacam") if name in scores}
    if len(pair) < 2:
        return {}
    both = pair[PRIMAL].keys() & pair["lacam"].keys()
    return {name: {key: own[key] for key in sorted(both)} for name, own in pair.items()}
