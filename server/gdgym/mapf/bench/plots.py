"""Draws the results."""

import io
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gdgym.mapf.bench.protocol import Cell
from gdgym.mapf.bench.scores import PUBLISHED, Rates, Score, all_rates, by_density
from gdgym.mapf.solver_names import GUIDED, POLICIES, PRIMAL, SHIELD

_STYLES = {
    PUBLISHED: ("#444444", "x"),
    PRIMAL: ("#d55e00", "o"),
    GUIDED: ("#332288", "*"),
    SHIELD: ("#999999", "h"),
    "odrm": ("#cc79a7", "v"),
    "cbs": ("#e69f00", "^"),
    "pibt": ("#56b4e9", "D"),
    "lacam": ("#0072b2", "s"),
    "orca": ("#009e73", "P"),
}
"""Told apart without colour vision, too."""

Series = Mapping[str, Mapping[Cell, float]]


def draw_plots(scores: Mapping[str, Score], published: Rates) -> dict[str, bytes]:
    """PNG files by name."""
    rates = all_rates(scores, published)
    lengths = {name: _cell_means(score.stretches()) for name, score in scores.items()}
    cells = sorted({cell for own in rates.values() for cell in own})
    return {
        "success_by_density.png": _png(_bars(rates)),
        "success_by_team.png": _png(_panels(rates, cells, "Success, %", (-5, 105))),
        "path_lengths.png": _png(_panels(lengths, cells, "Cost / shortest", None)),
    }


def _cell_means(values: Mapping[tuple[Cell, int], float]) -> dict[Cell, float]:
    cells = sorted({cell for cell, _ in values})
    return {cell: fmean(v for (own, _), v in values.items() if own == cell) for cell in cells}


def _bars(rates: Series) -> Figure:
    figure = Figure(figsize=(max(10, 1.4 * len(rates)), 3.8), layout="constrained")
    axes = figure.add_subplot()
    width = 0.84 / len(rates)
    for slot, (name, own) in enumerate(rates.items()):
        means = by_density(own.items())
        shift = (slot + 0.5) * width - 0.42
        known = [(at + shift, mean) for at, mean in enumerate(means.values()) if mean is not None]
        places, heights = zip(*known, strict=True)
        bars = axes.bar(places, heights, 0.9 * width, color=_STYLES[name][0], label=name)
        axes.bar_label(bars, fmt="%.0f", fontsize=8)
        axes.set_xticks(range(len(means)), list(means))
    axes.set(xlabel="Density of walls", ylabel="Mean success over cells, %", ylim=(0, 106))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(rates), frameon=False)
    return figure


def _panels(
    series: Series, cells: list[Cell], label: str, limits: tuple[float, float] | None
) -> Figure:
    """Against team size, with a row for each side and a column for each density."""
    sizes, densities = sorted({c.size for c in cells}), sorted({c.density for c in cells})
    inches = max(3.1 * len(densities), 6.5), 2.1 * len(sizes) + 1
    figure = Figure(figsize=inches, layout="constrained")
    grid = figure.subplots(len(sizes), len(densities), squeeze=False)
    for row, size in zip(grid, sizes, strict=True):
        row[0].set_ylabel(label)
        for axes, density in zip(row, densities, strict=True):
            panel = [cell for cell in cells if (cell.size, cell.density) == (size, density)]
            for slot, (name, values) in enumerate(series.items()):
                shift = 0.04 * (slot - (len(series) - 1) / 2)  # Or equal lines hide one another.
                points = [values.get(cell, float("nan")) for cell in panel]
                axes.plot(np.arange(len(panel)) + shift, points, label=name, **_line(name))
            axes.set_xticks(range(len(panel)), [cell.agents for cell in panel], fontsize=8)
            axes.set_title(f"Side {size}, density {density:g}", fontsize=10)
            axes.set_ylim(limits)
            axes.grid(alpha=0.3)
            axes.spines[["top", "right"]].set_visible(False)
    for axes in grid[-1]:
        axes.set_xlabel("Agents")
    columns = len(series) if len(densities) > 3 else 4
    figure.legend(
        handles=grid[0, 0].lines, loc="outside upper center", ncols=columns, frameon=False
    )
    return figure


def _line(name: str) -> dict[str, Any]:
    """The learned policies stand out from the planners."""
    colour, marker = _STYLES[name]
    bold = name in (PUBLISHED, *POLICIES)
    return {
        "color": colour,
        "marker": marker,
        "markersize": (5 if bold else 3.5) * (1.7 if marker == "*" else 1),
        "linewidth": 2 if bold or name == SHIELD else 1,  # Thin dots would vanish.
        "linestyle": {PUBLISHED: "--", SHIELD: ":"}.get(name, "-"),
        "zorder": 3 if bold else 2,
    }


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
