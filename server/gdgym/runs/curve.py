"""Draws a run's learning curves."""

import io
import math
import warnings

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from gdgym.runs.summary import Curves

MAX_PANELS = 12
COLUMNS = 3


def draw_curves(curves: Curves) -> bytes:
    """A PNG with one panel for each return, then one for each counter."""
    tags = sorted(curves, key=lambda tag: not tag.endswith("/return"))[:MAX_PANELS]
    columns = min(max(len(tags), 1), COLUMNS)
    rows = math.ceil(max(len(tags), 1) / columns)
    figure = Figure(figsize=(4.4 * columns, 3.2 * rows), layout="constrained")
    if not tags:
        figure.text(0.5, 0.5, "No episode has ended yet.", ha="center")
    for index, tag in enumerate(tags, 1):
        axes = figure.add_subplot(rows, columns, index)
        steps, values = zip(*curves[tag], strict=True)
        axes.plot(steps, values, color="#2f7fd0", marker="." if len(steps) < 20 else "")
        group, _, name = tag.partition("/")
        title = f"{group}: mean return" if name == "return" else f"{name} {group}"
        title = title.removesuffix(" run")
        axes.set_title(title, parse_math=False)
        axes.set_xlabel("steps")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name in a script the font lacks.
        figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
