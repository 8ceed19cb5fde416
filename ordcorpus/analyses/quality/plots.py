"""A picture of the documents' error rates."""

import numpy as np
import pyarrow as pa
from matplotlib.figure import Figure

from ordcorpus.analyses.lexical.plots import LONGEST_LABEL, finish_axes, float_column
from ordcorpus.errors import UsageError
from ordcorpus.results.figures import COLOURS, PALE, new_figure, set_as_text, shortened


def errors_plot(table: pa.Table, top: int) -> Figure:
    rated = table.filter(table["error_rate"].is_valid())
    if not len(rated):
        raise UsageError("no document has an error rate, so there is nothing to plot")
    worst = rated.sort_by([("error_rate", "descending")])[: min(top, 200)]
    figure = new_figure(height=1.1 + 0.25 * len(worst))
    axes, rates = figure.subplots(), float_column(worst, "error_rate")
    bars = axes.barh(range(len(worst)), rates, color=np.where(rates < 1, PALE, COLOURS[0]))
    axes.bar_label(bars, fmt="%.1f", padding=3, size=9)
    shown = f" (the highest {len(worst)} of {len(rated):,})" if len(worst) < len(rated) else ""
    finish_axes(axes, f"estimated wrong words, %{shown}", "", legend=False)
    names = [shortened(name, LONGEST_LABEL) for name in worst["document"].to_pylist()]
    axes.set_yticks(range(len(worst)), names, parse_math=False)
    set_as_text(axes.get_yticklabels())
    axes.set(xlim=(0, max(2, 1.1 * rates.max())), ylim=(len(worst) - 0.5, -0.5))
    return figure
