"""Words the results as Markdown."""

from collections.abc import Iterable, Mapping, Sequence

from gdgym.mapf.bench.protocol import DENSITIES, Cell
from gdgym.mapf.bench.scores import Rates, Score, all_rates, by_density, shared_stretches

_DENSITY_HEADS = [*(f"Density {density:g}" for density in DENSITIES), "All"]


def write_report(scores: Mapping[str, Score], published: Rates, pictures: Iterable[str]) -> str:
    parts = [
        "# Multi-agent path finding",
        "## Mean success over cells, %",
        "Success is every agent on its goal at once in fewer than 256 steps (sides up to 40), "
        "384 (80) or 512 (160). Planners are held to that rule as well as to their time. They move "
        "all agents at once, and the policy moves them one at a time. Compare rows only if they "
        "have the same cells. Late plans reach the goals after the step limit: pibt and orca have "
        "none, as they stop there.",
        success_table(scores, published),
        "## Path lengths",
        "Sum of costs over the sum of shortest distances: the mean over the instances solved. "
        "A solver that solves only easy ones looks better here than it is.",
        _length_table({name: score.stretches() for name, score in scores.items()}),
    ]
    if shared := shared_stretches(scores):
        parts += ["On the instances that the policy and LaCAM both solve:", _length_table(shared)]
    parts += ["## Plots", *(f"![{name}]({name})" for name in pictures)]
    parts += ["## Settings", _setup_table(scores)]
    parts += ["## Success in each cell, %", _cell_table(all_rates(scores, published))]
    return "\n\n".join(parts) + "\n"


def success_table(scores: Mapping[str, Score], published: Rates) -> str:
    rows = []
    for name, rates in all_rates(scores, published).items():
        score = scores.get(name)
        late = (
            by_density(score.rates(True).items())["all"] if score and score.setup.seconds else None
        )
        means = [_number(mean, 1) for mean in (*by_density(rates.items()).values(), late)]
        rows.append([name, *means, len(rates), len(score.records) if score else None])
    return _table(["Solver", *_DENSITY_HEADS, "With late plans", "Cells", "Instances"], rows)


def _length_table(stretches: Mapping[str, Mapping[tuple[Cell, int], float]]) -> str:
    rows = []
    for name, own in stretches.items():
        means = by_density((cell, value) for (cell, _), value in own.items())
        rows.append([name, *(_number(mean, 2) for mean in means.values()), len(own)])
    return _table(["Solver", *_DENSITY_HEADS, "Instances"], rows)


def _setup_table(scores: Mapping[str, Score]) -> str:
    fields = ("solver", "data", "seed", "model", "seconds", "megabytes", "inflation", "version")
    rows = [[*(getattr(s.setup, f) for f in fields), s.invalid] for s in scores.values()]
    return _table([*map(str.capitalize, fields), "Invalid plans"], rows)


def _cell_table(rates: Mapping[str, Rates]) -> str:
    cells = sorted({cell for own in rates.values() for cell in own})
    rows = [[*cell, *(_number(own.get(cell), 0) for own in rates.values())] for cell in cells]
    return _table(["Side", "Density", "Agents", *rates], rows)


def _number(value: float | None, digits: int) -> str | None:
    return None if value is None else f"{value:.{digits}f}"


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Padded, so that it also reads in a terminal."""
    texts = [heads, *(["-" if value is None else str(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in texts]
    lines.insert(1, "|" + "|".join("-" * (width + 2) for width in widths) + "|")
    return "\n".join(lines)
