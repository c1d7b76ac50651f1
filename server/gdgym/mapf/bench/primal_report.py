"""Words the results of PRIMAL's test."""

from collections.abc import Iterable, Mapping
from typing import Any

from gdgym.mapf.bench.markdown import number, table
from gdgym.mapf.bench.plots import draw_plots
from gdgym.mapf.bench.protocol import DENSITIES, Cell
from gdgym.mapf.bench.report import Report
from gdgym.mapf.bench.scores import Rates, Score, all_rates, by_density, shared_stretches
from gdgym.mapf.solver_names import POLICIES

_DENSITY_HEADS = [*(f"Density {density:g}" for density in DENSITIES), "All"]


class PrimalReport(Report):
    FILE = "report.md"
    GROUPS = ("density", "agents")

    def __init__(self, scores: Mapping[str, Score], published: Rates) -> None:
        super().__init__(scores)
        cells = {cell for score in scores.values() for cell in score.by_cell()}
        self._published = {cell: rate for cell, rate in published.items() if cell in cells}

    def files(self) -> dict[str, bytes]:
        pictures = draw_plots(self.scores, self._published)
        return {**pictures, self.FILE: self._text(pictures).encode()}

    def _headline(self) -> str:
        return f"Mean success over cells, %\n{self._success_table()}"

    def _solver_json(self, score: Score) -> dict[str, Any]:
        return {
            "success": by_density(score.rates().items()),
            "path_length": by_density((c, v) for (c, _), v in score.stretches().items()),
        }

    def _published_json(self) -> dict[str, Any] | None:
        return by_density(self._published.items()) if self._published else None

    def _text(self, pictures: Iterable[str]) -> str:
        parts = [
            "# Multi-agent path finding",
            "## Mean success over cells, %",
            "Success is every agent on its goal at once in fewer than 256 steps (sides up to 40), "
            "384 (80) or 512 (160). Planners are held to that rule as well as to their time. "
            "primal moves the agents one at a time, and every other solver all at once. Compare "
            "rows only if they have the same cells. Late plans reach the goals after the step "
            "limit: only cbs, odrm and lacam have any, as the others stop there.",
            self._success_table(),
            "## Path lengths",
            "Sum of costs over the sum of shortest distances: the mean over the instances solved. "
            "A solver that solves only easy ones looks better here than it is.",
            _length_table({name: score.stretches() for name, score in self.scores.items()}),
        ]
        for policy in POLICIES:
            if shared := shared_stretches(self.scores, policy, "lacam"):
                parts.append(f"On the instances that {policy} and lacam both solve:")
                parts.append(_length_table(shared))
        parts += self._delay_section()
        parts += ["## Plots", *(f"![{name}]({name})" for name in pictures)]
        parts += self._settings_section()
        rates = all_rates(self.scores, self._published)
        return "\n\n".join([*parts, "## Success in each cell, %", _cell_table(rates)]) + "\n"

    def _success_table(self) -> str:
        rows = []
        for name, rates in all_rates(self.scores, self._published).items():
            score, late = self.scores.get(name), None
            if score and score.setup.seconds:
                late = by_density(score.rates(any_length=True).items())["all"]
            means = [number(mean, 1) for mean in (*by_density(rates.items()).values(), late)]
            rows.append([name, *means, len(rates), len(score.records) if score else None])
        return table(["Solver", *_DENSITY_HEADS, "With late plans", "Cells", "Instances"], rows)


def _length_table(stretches: Mapping[str, Mapping[tuple[Cell, int], float]]) -> str:
    rows = []
    for name, own in stretches.items():
        means = by_density((cell, value) for (cell, _), value in own.items())
        rows.append([name, *(number(mean, 2) for mean in means.values()), len(own)])
    return table(["Solver", *_DENSITY_HEADS, "Instances"], rows)


def _cell_table(rates: Mapping[str, Rates]) -> str:
    cells = sorted({cell for own in rates.values() for cell in own})
    rows = [[*cell, *(number(own.get(cell), 0) for own in rates.values())] for cell in cells]
    return table(["Side", "Density", "Agents", *rates], rows)
