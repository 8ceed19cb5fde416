"""Scores on one scale, as bars that run from its middle towards either pole."""

import numpy as np
import pyarrow as pa
from matplotlib.figure import Figure

from ordcorpus.analyses.variation.sound_letters import HIGHEST, LOWEST
from ordcorpus.results.figures import COLOURS, new_figure, set_as_text, shortened

_MIDDLE, _NEUTRAL = 3, (2.5, 3.5)


def draw_scores(table: pa.Table, scale: str, top: int) -> Figure:
    """The first column names the rows."""
    names, values = (table[column][:top].to_pylist() for column in (0, scale))
    figure = new_figure(height=1.6 + 0.28 * len(names))
    axes, rows = figure.subplots(), np.arange(len(names))
    axes.axvspan(*_NEUTRAL, color="0.92")
    axes.axvline(_MIDDLE, color="0.4", lw=0.8)
    lengths = [(value or _MIDDLE) - _MIDDLE for value in values]
    bars = axes.barh(rows, lengths, left=_MIDDLE, color=COLOURS[0])
    axes.bar_label(bars, [f"{value:.2f}" if value else "no score" for value in values], padding=4)
    axes.set_yticks(rows, [shortened("(none)" if n is None else str(n), 40) for n in names])
    axes.set_xticks(range(LOWEST, HIGHEST + 1))
    axes.set(xlim=(LOWEST - 0.4, HIGHEST + 0.4), ylim=(max(len(rows), 1) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    cut = f", first {top} of {len(table):,} rows" if top < len(table) else ""
    figure.suptitle(f"phonosemantics{cut}")
    set_as_text([axes.set_xlabel(f"{scale} (the shaded part is neutral)"), *axes.get_yticklabels()])
    return figure
