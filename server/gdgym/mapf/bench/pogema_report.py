"""Words the results of POGEMA's test."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from gdgym.mapf.bench.markdown import number, table
from gdgym.mapf.bench.pogema_data import Figures
from gdgym.mapf.bench.pogema_rules import STEPS, PogemaCell
from gdgym.mapf.bench.report import Report
from gdgym.mapf.bench.scores import Score, success_pct

Row = Mapping[PogemaCell, Figures]


class PogemaReport(Report):
    FILE = "pogema.md"
    GROUPS = ("set", "agents")

    def __init__(self, scores: Mapping[str, Score], published: Mapping[str, Row]) -> None:
        super().__init__(scores)
        self._ours = {name: _figures(score) for name, score in scores.items()}
        self._cells = sorted({cell for row in self._ours.values() for cell in row})
        self._published = {
            name: {cell: row[cell] for cell in self._cells if cell in row}
            for name, row in published.items()
        }

    def files(self) -> dict[str, bytes]:
        parts = [
            "# POGEMA",
            f"Success is every agent on its goal at once within {STEPS} steps. The sum of costs is "
            f"the mean over all runs, solved or not: an agent that never arrives costs {STEPS}. "
            "Compare rows only if they have the same runs.",
            self._headline(),
            *self._delay_section(),
            *self._settings_section(),
        ]
        return {self.FILE: ("\n\n".join(parts) + "\n").encode()}

    def _headline(self) -> str:
        sets = sorted({cell.set for cell in self._cells})
        return "\n\n".join(f"## {name}\n\n{self._set_table(name)}" for name in sets)

    def _solver_json(self, score: Score) -> dict[str, Any]:
        return {"sets": _nested(self._ours[score.setup.solver])}

    def _published_json(self) -> dict[str, Any] | None:
        return {name: _nested(row) for name, row in self._published.items()} or None

    def _set_table(self, name: str) -> str:
        every = self._ours | {f"{other}, published": row for other, row in self._published.items()}
        rows = [
            [cell.agents, solver, number(f.success_pct, 1), number(f.mean_sum_of_costs, 1), f.runs]
            for cell in self._cells
            for solver, row in every.items()
            if cell.set == name and (f := row.get(cell))
        ]
        return table(["Agents", "Solver", "Success, %", "Mean sum of costs", "Runs"], rows)


def _figures(score: Score) -> Row:
    return {
        cell: Figures(
            len(records),
            success_pct(records),
            fmean(record.pogema_cost for record in records if record.pogema_cost is not None),
        )
        for cell, records in score.by_cell().items()
        if isinstance(cell, PogemaCell)
    }


def _nested(row: Row) -> dict[str, dict[str, dict[str, float]]]:
    """By set, then by team size."""
    sets: dict[str, dict[str, dict[str, float]]] = {}
    for cell, figures in row.items():
        sets.setdefault(cell.set, {})[str(cell.agents)] = figures._asdict()
    return sets
