"""Patterns by size: each period's counts as points, and its fitted curve as a line."""

from itertools import cycle

import numpy as np
import pyarrow as pa
from matplotlib.figure import Figure

from ordcorpus.results.figures import COLOURS, new_figure, set_as_text, shortened
from ordcorpus.util.arrays import as_numpy, encode


def draw_patterns(table: pa.Table, top: int) -> Figure:
    names, periods = encode(table["period"])
    sizes, counts, single, mixed = (
        as_numpy(table[name]) for name in ("size", "patterns", "beta", "beta_mixture")
    )
    curves = np.where(np.isnan(mixed), single, mixed)
    figure = new_figure()
    axes = figure.subplots()
    points = []
    for period, colour, marker in zip(range(len(names))[:top], cycle(COLOURS), cycle("os^Dv<>")):
        in_period = periods == period
        highest = max(counts[in_period].max(), 1)
        line = ":" if np.isnan(curves[in_period]).all() else ""
        points += axes.plot(
            sizes[in_period], counts[in_period] / highest, marker + line, color=colour, ms=5
        )
        peak = f"{highest:,.0f}" if highest < 1e9 else f"{highest:.2g}"
        points[-1].set_label(f"{shortened(str(names[period]), 30)} (peak {peak})")
        axes.plot(sizes[in_period], curves[in_period] / highest, color=colour, lw=1)
    axes.set(xlabel="terms in a pattern", ylabel="patterns, as a share of the period's peak")
    axes.locator_params("x", integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    shown = f", first {top} of {len(names)} periods" if top < len(names) else ""
    figure.suptitle(f"term patterns by size{shown}")
    legend = axes.legend(handles=points, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    set_as_text(legend.get_texts())
    return figure
